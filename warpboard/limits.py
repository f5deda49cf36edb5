"""The largest input that Warpboard takes."""

MAX_BODY_BYTES = 128 * 2**20
# Of the routes that take no run and no file.
MAX_SMALL_BODY_BYTES = 2**20
# In one JSON document, samples included. Memory follows this, not the bytes.
MAX_VALUES = 10_000_000
MAX_RESULTS = 200_000
MAX_SAMPLES = 1_000_000
MAX_DEVICES = 256
MAX_PARAMS = 64
MAX_FIELDS = 256
MAX_NAME_LENGTH = 512
MAX_TEXT_LENGTH = 16_384
MAX_SECONDS = 1e12
MAX_PAGE_SIZE = 10_000
