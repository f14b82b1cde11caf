; y = A x for a sparse A in compressed rows: 65,536 rows of 8 to 24 entries, in random columns.
.equ SCALE, 1                   ; times as many rows and columns
.equ ROWS, SCALE << 16
.equ ENTRIES, ROWS * 16
.buffer starts, i32, ROWS + 1
.buffer columns, i32, ENTRIES
.buffer entries, f32, ENTRIES
.buffer x, f32, ROWS
.buffer y, f32, ROWS

.kernel spmv
    ld.global v0, [starts + %gid*4]
    ld.global v1, [starts + %gid*4 + 4]
    mov v2, 0.0
    loop
        cmp.ge m0, v0, v1
        break m0
        ld.global v3, [columns + v0*4]
        ld.global v4, [entries + v0*4]
        ld.global v3, [x + v3*4]
        fma v2, v4, v3, v2
        add v0, v0, 1
    endloop
    st.global [y + %gid*4], v2
.end

.launch spmv, groups=ROWS / 256, threads=256
