; Phis, switches and loops in the shapes that a C compiler seldom writes.

define ptx_kernel void @case_phis_swap(ptr %in, ptr %out) {
  %1 = call i32 @input(ptr %in, i32 0)
  %2 = call i32 @input(ptr %in, i32 8)
  %3 = and i32 %2, 7
  br label %5

; It comes first in the text, and uses values that are defined below.
4:
  call void @record32(ptr %out, i32 1, i32 %a)
  %last = extractvalue { i32, <2 x i16> } %pair, 1
  %bits = bitcast <2 x i16> %last to i32
  call void @record32(ptr %out, i32 2, i32 %bits)
  ret void

5:
  %a = phi i32 [ %1, %0 ], [ %b, %5 ]
  %b = phi i32 [ %2, %0 ], [ %a, %5 ]
  %turn = phi i32 [ 0, %0 ], [ %next, %5 ]
  %pair = phi { i32, <2 x i16> } [ { i32 poison, <2 x i16> <i16 1, i16 2> }, %0 ], [ %changed, %5 ]
  %lanes = extractvalue { i32, <2 x i16> } %pair, 1
  %swapped = shufflevector <2 x i16> %lanes, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %sum = add <2 x i16> %swapped, <i16 10, i16 0>
  %changed = insertvalue { i32, <2 x i16> } %pair, <2 x i16> %sum, 1
  %next = add i32 %turn, 1
  %again = icmp ult i32 %turn, %3
  br i1 %again, label %5, label %4

never:
  %itself = add i32 %itself, 1
  br label %never
}

define ptx_kernel void @case_switches(ptr %in, ptr %out) {
entry:
  %bits = call i32 @input(ptr %in, i32 8)
  %narrow = trunc i32 %bits to i3
  switch i3 %narrow, label %wide [
    i3 -1, label %end
    i3 2, label %end
    i3 1, label %"left side"
    i3 -4, label %right
  ]
wide:
  %small = sext i3 %narrow to i128
  %large = shl i128 %small, 70
  switch i128 %large, label %end [
    i128 0, label %right
    i128 -2361183241434822606848, label %"left side"
  ]

; A loop with two ways in.
"left side":
  %l = phi i32 [ 1, %entry ], [ 2, %wide ], [ %doubled, %right ]
  %raised = add i32 %l, 3
  br label %right
right:
  %r = phi i32 [ 4, %entry ], [ 5, %wide ], [ %raised, %"left side" ]
  %doubled = shl i32 %r, 1
  %goes_on = icmp slt i32 %doubled, 100
  br i1 %goes_on, label %"left side", label %end
end:
  %result = phi i32 [ -1, %entry ], [ -1, %entry ], [ -2, %wide ], [ %doubled, %right ]
  %frozen = freeze i32 undef
  %zero = sub i32 %frozen, %frozen
  %sum = add i32 %result, %zero
  call void @record32(ptr %out, i32 1, i32 %sum)
  ret void
}
