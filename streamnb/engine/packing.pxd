cpdef tagged(value)
