// The Jack, Queen and King: half a figure, and the same again upside down.
import { html } from "../lib/view.js";
import { Pip } from "./suits.js";

const [GOLD, CRIMSON, NAVY, SKIN, IVORY] = ["#dcae45", "#b8242f", "#22406f", "#fbe9d2", "#fffdf6"];
const [SILVER, CHESTNUT, GREEN] = ["#d5d9df", "#8a5526", "#2f7a4d"];

const shape = (fill, outline) => html`<path fill=${fill} d=${outline} />`;
const bead = (fill, x, y, radius) => html`<circle fill=${fill} cx=${x} cy=${y} r=${radius} />`;

const robe = (cloth, trim) => [
  shape(cloth, "M24 70C24 58 32 53 43 50H57C68 53 76 58 76 70Z"),
  shape(trim, "M42 51H58L55 70H45Z"),
  shape(GOLD, "M37 52 42 50.3 46 70H41ZM63 52 58 50.3 54 70H59Z"),
  [60, 65.5].map((y) => shape(GOLD, `M50 ${y - 2}l1.8 2-1.8 2-1.8-2Z`)),
  shape("none", "M28 62Q33 62 36 70M31 57.5Q37 59 39 68M72 62Q67 62 64 70M69 57.5Q63 59 61 68"),
];

const face = [
  shape(SKIN, "M46.5 43H53.5V51Q50 54 46.5 51Z"),
  shape(SKIN, "M42.5 29H57.5V38Q57 46.5 50 47.5Q43 46.5 42.5 38Z"),
  shape("none", "M44.3 33.7Q46.3 32.5 48.3 33.7M51.7 33.7Q53.7 32.5 55.7 33.7"),
  shape("none", "M50.3 35 49.2 40H50.8M48 43Q50 43.7 52 43"),
  [46.4, 53.6].map((x) => bead(NAVY, x, 35.7, 0.6)),
];

const FIGURES = {
  K: (cloth, trim) => [
    shape(SILVER, "M41 29Q36 42 38.5 48Q42 50 45 46H55Q58 50 61.5 48Q64 42 59 29Z"),
    robe(cloth, trim),
    shape(IVORY, "M35 53 43 49H57L65 53Q50 64 35 53Z"),
    face,
    shape(SILVER, "M42.5 39Q45 45.5 50 44.6Q55 45.5 57.5 39Q58 51 50 56Q42 51 42.5 39Z"),
    shape(SILVER, "M50 41Q46 40.5 44.5 44Q48 44 50 42.2Q52 44 55.5 44Q54 40.5 50 41Z"),
    shape(cloth, "M42 26Q42 18 50 18T58 26Z"),
    shape(GOLD, "M41 30 38.5 18.5 45 24.5 50 16 55 24.5 61.5 18.5 59 30Z"),
    [45, 50, 55].map((x) => bead(trim, x, 27.5, 1)),
    shape(SILVER, "M69.5 54V22L71.2 17 73 22V54Z"),
    shape(GOLD, "M66 54H76.5V56.4H72.4V65H70.1V56.4H66Z"),
    bead(SKIN, 71.2, 60.5, 2.6),
  ],
  Q: (cloth, trim) => [
    shape(CHESTNUT, "M42 27Q37 34 38 42Q37 49 33 54H67Q63 49 62 42Q63 34 58 27Z"),
    robe(cloth, trim),
    shape(SKIN, "M42 50.5 47 48H53L58 50.5Q50 62 42 50.5Z"),
    face,
    shape(CHESTNUT, "M50 28Q48 32 42 34V27H58V34Q52 32 50 28Z"),
    shape(CRIMSON, "M48 43Q50 42 52 43Q50 45 48 43Z"),
    [45, 47.3, 50, 52.7, 55].map((x) => bead(IVORY, x, 54.5 - (x - 50) ** 2 / 7, 1.1)),
    shape(GOLD, "M42 28 40 20.5Q44.5 26 46 20.5Q49 23 50 18Q51 23 54 20.5Q55.5 26 60 20.5L58 28Z"),
    [bead(IVORY, 40, 20, 1.2), bead(IVORY, 50, 17.5, 1.3), bead(IVORY, 60, 20, 1.2)],
    shape(GREEN, "M70.5 62V42H71.5V50Q73 46 76 46Q75.5 51 71.5 52V62Z"),
    [0, 72, 144, 216, 288].map(
      (angle) => html`<g transform="rotate(${angle} 71 39)">${bead(CRIMSON, 71, 36, 2.2)}</g>`,
    ),
    [bead(GOLD, 71, 39, 1.6), bead(SKIN, 71, 61, 2.4)],
  ],
  J: (cloth, trim) => [
    shape(GOLD, "M41.5 29Q38 38 38.5 44Q41 48 45 45H55Q59 48 61.5 44Q62 38 58.5 29Z"),
    robe(cloth, trim),
    face,
    shape(IVORY, "M45.5 48 50 52.5 54.5 48 60 51 54 57 50 52.5 46 57 40 51Z"),
    shape(IVORY, "M52 24Q54 15 65 16Q63 23 52 24Z"),
    shape(cloth, "M41.5 28Q36 22 44 20.5Q54 18.5 60 23Q62 26 58.5 28Z"),
    [shape(trim, "M41.5 27H58.5V30.5H41.5Z"), bead(GOLD, 55, 28.7, 1.2)],
    shape(CHESTNUT, "M70.4 28H72V70H70.4Z"),
    shape(SILVER, "M71.2 17Q75.5 25 72 30H70.4Q67 25 71.2 17Z"),
    [shape(GOLD, "M68.5 30H74V32H68.5Z"), bead(SKIN, 71.2, 60.5, 2.6)],
  ],
};

export function Court({ rank, suit }) {
  const colours = "dh".includes(suit) ? [CRIMSON, NAVY] : [NAVY, CRIMSON];
  const half = (angle) =>
    html`<g transform="rotate(${angle} 50 70)">
      <g stroke="#1d2433" stroke-width="0.5" stroke-linejoin="round" stroke-linecap="round">
        ${FIGURES[rank](...colours)}
      </g>
      <${Pip} suit=${suit} x=${30.5} y=${22.5} size=${12} />
    </g>`;
  return html`<g>
    <rect x="22.5" y="13" width="55" height="114" rx="2" fill="#faf3df" stroke=${NAVY} stroke-width="0.7" />
    ${half(0)}${half(180)}
    <path d="M24 68.5H76V71.5H24Z" fill=${GOLD} stroke="#1d2433" stroke-width="0.5" />
  </g>`;
}
