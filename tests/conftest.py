import signal

from hypothesis import HealthCheck, settings

# A background job starts with Ctrl-C ignored, and would hand that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
