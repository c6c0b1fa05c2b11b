"""Neural models behind small interfaces. Device, precision and batching live here only."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when huggingface_hub is imported
