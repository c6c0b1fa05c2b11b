"""Records as lines of JSON."""

import json
import re
import sys
from operator import methodcaller

import msgspec

from veracity.records.rows import to_row

# In UTF-8: the control codes that JSON lets pass, line separators, and marks that reorder the text around them.
_STEERING = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")

_unwrap = methodcaller("item")  # for NumPy's scalars
_encode = msgspec.json.Encoder(enc_hook=_unwrap).encode
_split = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def json_line(record: object) -> bytes:
    """A dataclass or a row, in UTF-8 and with the line's end."""
    try:
        return _encode(record) + b"\n"
    except UnicodeEncodeError:  # half a surrogate pair, which only an escape can spell
        text = json.dumps(to_row(record), ensure_ascii=False, separators=(",", ":"), default=_unwrap)
        return text.encode(errors="backslashreplace") + b"\n"


def split_line(line: bytes) -> dict[str, msgspec.Raw]:
    """A row's fields, each still as JSON. A damaged line raises ValueError."""
    try:
        return _split(line)
    except msgspec.DecodeError:  # msgspec takes half a surrogate pair for damage
        return {name: msgspec.Raw(json_line(value)[:-1]) for name, value in json.loads(line).items()}


def print_json(record: object) -> None:
    """Prints a line at once, whatever stdout's encoding, and with nothing in it that could steer a terminal."""
    sys.stdout.buffer.write(_STEERING.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), json_line(record)))
    sys.stdout.buffer.flush()
