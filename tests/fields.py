"""The lists of src/base/fields.h, in which the rewriter is asked and answers."""

import struct


def fields(*values):
    return b"".join(struct.pack("=Q", len(value)) + value + b"\0" for value in values)


def split_fields(data):
    values = []
    while data:
        end = 8 + struct.unpack_from("=Q", data)[0]
        values.append(data[8:end])
        data = data[end + 1 :]
    return values
