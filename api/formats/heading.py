"""What every format says about the report itself."""

from projections.reports.report import Report

PROVISIONAL = "PROVISIONAL: a day of this period is not closed yet, so figures may change."


def heading_facts(report: Report) -> dict[str, str | int | bool]:
    """The heading as fields, for JSON and CSV."""
    return {
        "name": report.name,
        "title": report.title,
        "operator": report.operator,
        "from": report.first_day.isoformat(),
        "to": report.last_day.isoformat(),
        "zone": report.zone,
        "made_at": report.made_at,
        "software_version": report.software_version,
        "log_position": report.log_position,
        "provisional": report.provisional,
    }


def heading_lines(report: Report) -> list[str]:
    """The heading as lines to print under the title."""
    return [
        f"Operator: {report.operator}",
        f"Period: {report.first_day} to {report.last_day}, gaming days in {report.zone}",
        f"Made at {report.made_at} by Pitledger {report.software_version}, "
        f"at log position {report.log_position}",
    ]
