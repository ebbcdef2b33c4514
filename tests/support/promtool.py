import shutil

NO_PROMTOOL = "promtool was not found, so the Prometheus rules were not tested"


def find_promtool():
    return shutil.which("promtool")
