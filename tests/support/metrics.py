from prometheus_client.parser import text_string_to_metric_families


def scrape(http):
    """Each sample, by its name without `pitledger_`, then its labels in alphabetical order."""
    answer = http.get("/metrics")
    assert answer.status_code == 200, answer.text
    return {
        (name.removeprefix("pitledger_"), *(labels[each] for each in sorted(labels))): value
        for family in text_string_to_metric_families(answer.text)
        for name, labels, value, *_ in family.samples
    }
