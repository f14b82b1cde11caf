# What the compiled build uses in place of native.py.

from cpython cimport array as carray
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyBuffer_ToContiguous
from cpython.buffer cimport PyObject_GetBuffer
from libc.stdint cimport int64_t, uint64_t

cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static long long simtasm_lowest_bit(unsigned long long mask) {
        unsigned long position;
        _BitScanForward64(&position, mask);
        return position;
    }
    #define simtasm_prefetch(address) ((void)0)
    #else
    #define simtasm_prefetch __builtin_prefetch
    #define simtasm_lowest_bit __builtin_ctzll
    #endif
    /* Through Cython's union, the compiler would fetch the pointer again after every store. */
    #define simtasm_cells(type, array) (*(type **)&((arrayobject *)(array))->data)
    #define simtasm_ints(array) simtasm_cells(int64_t, array)
    #define simtasm_masks(array) simtasm_cells(uint64_t, array)
    #define simtasm_offsets(array) simtasm_cells(unsigned int, array)
    #define simtasm_item(table, position) (((PyListObject *)(table))->ob_item[position])
    """
    void *table_item "simtasm_item" (void *table, long long position) noexcept
    const long long NEVER "(1LL << 56)"
    # An array's cells, reached without counting a reference to it.
    int64_t *int_cells "simtasm_ints" (void *array) noexcept
    uint64_t *mask_cells "simtasm_masks" (void *array) noexcept
    unsigned int *offset_cells "simtasm_offsets" (void *array) noexcept
    void prefetch_address "simtasm_prefetch" (void *address) noexcept
    long long lowest_bit "simtasm_lowest_bit" (unsigned long long mask) noexcept

cdef carray.array NO_INTS = carray.array("q")
cdef carray.array NO_MASKS = carray.array("Q")
cdef carray.array NO_OFFSETS = carray.array("I")


cdef carray.array ints(long long length, long long fill):
    cdef carray.array made = carray.clone(NO_INTS, length, False)
    cdef long long i
    for i in range(length):
        int_cells(<void *>made)[i] = fill
    return made


cdef int lengthen(carray.array cells, long long count) except -1:
    if carray.resize(cells, len(cells) + count) < 0:
        raise MemoryError
    return 0


cdef carray.array masks(long long length):
    return carray.clone(NO_MASKS, length, True)


cdef carray.array copied(values, carray.array like, long long item_bytes):
    if values.itemsize != item_bytes:
        raise TypeError(f"a record needs items of {item_bytes} bytes, not {values.dtype}")
    cdef carray.array made = carray.clone(like, values.size, False)
    cdef Py_buffer view
    PyObject_GetBuffer(values, &view, PyBUF_STRIDES)
    try:
        PyBuffer_ToContiguous(made.data.as_chars, &view, view.len, b"C")
    finally:
        PyBuffer_Release(&view)
    return made


cdef carray.array ints_of(values):
    return copied(values, NO_INTS, 8)


cdef carray.array masks_of(values):
    return copied(values, NO_MASKS, 8)


cdef carray.array offsets_of(values):
    return copied(values, NO_OFFSETS, 4)


cdef inline bint repeats_row(
    carray.array offsets, long long start, long long columns
) noexcept nogil:
    cdef unsigned int *row = offset_cells(<void *>offsets) + start
    cdef unsigned int *before = row - columns
    cdef unsigned int shift = row[0] - before[0], differences = 0
    cdef long long i
    for i in range(columns):
        differences |= (row[i] - before[i]) ^ shift
    return not differences


cdef inline bint is_evenly_spaced(
    carray.array offsets, long long start, long long columns
) noexcept nogil:
    cdef unsigned int *row = offset_cells(<void *>offsets) + start
    cdef unsigned int step = row[1] - row[0] if columns > 1 else 0, differences = 0
    cdef long long i
    for i in range(1, columns):
        differences |= (row[i] - row[i - 1]) ^ step
    # Sums of 32 bits could have wrapped round.
    return not differences and row[0] + (columns - 1) * <int>step == row[columns - 1]


cdef inline void prefetch(void *array, long long position) noexcept nogil:
    prefetch_address(int_cells(array) + position)


cdef inline long long count_bits(unsigned long long mask) noexcept nogil:
    """Of a mask of 16 bits. Not every host has an instruction for it."""
    mask -= mask >> 1 & 0x5555
    mask = (mask & 0x3333) + (mask >> 2 & 0x3333)
    mask = (mask + (mask >> 4)) & 0x0F0F
    return (mask + (mask >> 8)) & 31


cdef inline unsigned long long rotated(unsigned long long mask, long long first) noexcept nogil:
    return mask >> first | mask << (-first & 63)


cdef inline unsigned long long bit(long long position) noexcept nogil:
    return 1ULL << position
