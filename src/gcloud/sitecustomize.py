"""Spares a gcloud that gketest starts a third of its time, which goes to Python's cycle collector.

The collector walks all that gcloud has loaded, many times while it starts and again as it exits,
and finds next to nothing. Nothing else about gcloud changes.
"""
import atexit
import gc
import os
import sys

gc.set_threshold(200000)
atexit.register(gc.freeze)

# Step aside: for the programs that gcloud starts, and for this Python's own sitecustomize.
_folder = os.environ.pop("PYTHONPATH", None)
if _folder in sys.path:
    sys.path.remove(_folder)
    _this = sys.modules.pop(__name__)
    try:
        import sitecustomize
    except ImportError:
        pass
    finally:
        sys.modules.setdefault(__name__, _this)
