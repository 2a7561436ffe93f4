cpdef bytes encode_entry(entry)
cpdef decode_entry(data)
