import gc
import os

# Tests run in parallel, and idle numerical threads would spin on the other workers' cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 20, 50)
