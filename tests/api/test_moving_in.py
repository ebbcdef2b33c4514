from bench.moving_in import revenue_three_ways
from infra.config.settings import Config, Settings


def test_imported_customers_revenue_is_the_same_by_report_webhook_and_sql(postgres, tmp_path):
    sums = revenue_three_ways(Config(tmp_path, Settings(), postgres.new_database()), 60, 20)
    assert sums["report"].keys() == {"EUR", "DKK", "GBP"}
    assert sums["report"] == sums["webhook"] == sums["SQL"]
