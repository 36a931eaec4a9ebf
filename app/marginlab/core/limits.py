"""The stated limits on input. The page receives them in its manifest."""

MAX_POINTS = 10_000
MAX_CLASSES = 10
MAX_DEGREE = 10
MAX_DIMENSION = 100
# Rows times features, of the training points and of the probes.
MAX_CELLS = 500_000
# The length of an explicit φ.
MAX_FEATURES = 600
MAX_TERMS = MAX_WEIGHTS = MAX_FEATURES
# Enough for MAX_CELLS numbers of training points and as many of probes, at full precision.
MAX_BODY_BYTES = 24 * 1024 * 1024
MAX_LABEL_LENGTH = 100
MAX_NUMBER_LENGTH = 100
# At degree 10 a kernel value is a coordinate to the 20th power, which must stay finite.
MAX_MAGNITUDE = 1e12
MIN_POSITIVE = 1 / MAX_MAGNITUDE
MAX_SEED = 2**32 - 1
# In one request or export.
MAX_EXERCISES = 500
MAX_EXERCISE_INDEX = 2**32 - 1
