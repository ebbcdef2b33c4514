// The fields for what a report takes beyond its period, player and wallet.
import { html } from "../../../lib/view.js";
import { Input, only, Select } from "../records/forms.js";

const FIELDS = {
  by: html`<${Select} label="A row for each" name="by" options=${[["", "Day"], ["month", "Month"]]} />`,
  currency: html`<${Input} label="Currency" name="currency" maxlength="3" size="5" placeholder="All" />`,
  convert: html`<${Select} label="Amounts in" name="convert" options=${[["", "Their own currency"], ["true", "The reporting currency"]]} />`,
  status: html`<${Select} label="Accounts" name="status"
    options=${[["", "All"], ["active", "Active"], ["frozen", "Frozen"], ["closed", "Closed"], ["excluded", "Excluded"]]} />`,
  idle_days: html`<${Input} label="Idle for at least" name="idle_days" type="number" min="0" max="36500" placeholder="Days" />`,
  rounds: html`<${Input} label="Rounds" name="rounds" maxlength="2000" placeholder="The latest ten"
    title="Full ids, with commas between them" />`,
  sample: html`<${Input} label="Sample of" name="sample" type="number" min="1" max="10000" placeholder="All rounds" />`,
  seed: html`<${Input} label="Seed of the sample" name="seed" maxlength="128" />`,
};

export const OPTION_NAMES = Object.keys(FIELDS);

export const fieldsFor = (options) => options.map((name) => FIELDS[name]);

export const optionsOf = (query, options) => only(query, ...options.filter((name) => name in FIELDS));
