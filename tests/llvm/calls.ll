; Every way of passing a value, and inline asm.

%Mixed = type { i8, half, [2 x i32], <3 x i16> }

@handlers = addrspace(1) global [2 x ptr] [ptr @negated, ptr @squared]

define i32 @negated(i32 %x) {
  %1 = sub i32 0, %x
  ret i32 %1
}

define i32 @squared(i32 %x) {
  %1 = mul i32 %x, %x
  ret i32 %1
}

define signext i8 @narrow(i1 zeroext %flag, i8 signext %byte, i24 %odd) noinline {
  %top = lshr i24 %odd, 16
  %cut = trunc i24 %top to i8
  %chosen = select i1 %flag, i8 %byte, i8 %cut
  ret i8 %chosen
}

define %Mixed @built(half %h, <3 x i16> %lanes, i128 %wide) noinline {
  %high = lshr i128 %wide, 96
  %word = trunc i128 %high to i32
  %1 = insertvalue %Mixed zeroinitializer, half %h, 1
  %2 = insertvalue %Mixed %1, i32 %word, 2, 1
  %3 = insertvalue %Mixed %2, <3 x i16> %lanes, 3
  ret %Mixed %3
}

; It changes only its own copy.
define i32 @taken(ptr byval(%Mixed) align 8 %copy) noinline {
  %field = getelementptr %Mixed, ptr %copy, i32 0, i32 2, i32 1
  %old = load i32, ptr %field
  store volatile i32 0, ptr %field
  ret i32 %old
}

define i64 @total(i32 %first, ...) noinline {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %start = load ptr, ptr %list
  %a = load i32, ptr %start
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %again = load ptr, ptr %copy
  %second = getelementptr i8, ptr %again, i64 8
  %b = load i64, ptr %second
  call void @llvm.va_end.p0(ptr %list)
  %narrow = add i32 %first, %a
  %wide = sext i32 %narrow to i64
  %sum = add i64 %wide, %b
  ret i64 %sum
}

define ptx_kernel void @case_values(ptr %in, ptr %out) {
  %slot = alloca %Mixed, align 8
  %number = call i32 @input(ptr %in, i32 0)
  %bits = call i32 @input(ptr %in, i32 8)
  %flag = trunc i32 %bits to i1
  %byte = trunc i32 %number to i8
  %odd = trunc i32 %bits to i24
  %1 = call signext i8 @narrow(i1 zeroext %flag, i8 signext %byte, i24 %odd)
  %2 = sext i8 %1 to i32
  call void @record32(ptr %out, i32 1, i32 %2)

  %h = sitofp i32 %number to half
  %long = sext i32 %bits to i48
  %lanes = bitcast i48 %long to <3 x i16>
  %low = zext i32 %bits to i128
  %wide = shl i128 %low, 90
  %mixed = call %Mixed @built(half %h, <3 x i16> %lanes, i128 %wide)
  store %Mixed %mixed, ptr %slot
  %3 = call i32 @taken(ptr byval(%Mixed) align 8 %slot)
  %4 = call i32 @taken(ptr byval(%Mixed) align 8 %slot)
  call void @record32(ptr %out, i32 2, i32 %3)
  call void @record32(ptr %out, i32 2, i32 %4)
  %5 = extractvalue %Mixed %mixed, 1
  %6 = fptosi half %5 to i32
  call void @record32(ptr %out, i32 3, i32 %6)
  %7 = extractvalue %Mixed %mixed, 3
  %8 = bitcast <3 x i16> %7 to i48
  %9 = zext i48 %8 to i64
  call void @record(ptr %out, i32 4, i64 %9)

  %10 = call i64 (i32, ...) @total(i32 %number, i32 1000, i64 %9)
  call void @record(ptr %out, i32 5, i64 %10)

  %index = zext i1 %flag to i32
  %entry = getelementptr ptr, ptr addrspace(1) @handlers, i32 %index
  %handler = load ptr, ptr addrspace(1) %entry
  %11 = tail call i32 %handler(i32 %number)
  call void @record32(ptr %out, i32 6, i32 %11)
  ret void
}

@cell = internal addrspace(3) global [64 x i32] undef

define ptx_kernel void @case_asm(ptr %in, ptr %out) {
  %a = call i32 @input(ptr %in, i32 8)
  %b = call i32 @input(ptr %in, i32 9)
  %both = call { i32, i32 } asm "add.cc.u32 $0, $2, $3;\0A\09addc.u32 $1, ${4}, 0;", "=&r,=r,r,r,n"(i32 %a, i32 %b, i32 -7)
  %carry = extractvalue { i32, i32 } %both, 1
  call void @record32(ptr %out, i32 1, i32 %carry)
  %tied = call i32 asm "xor.b32 $0, $0, $2;", "=r,0,r"(i32 %a, i32 %b)
  call void @record32(ptr %out, i32 2, i32 %tied)
  %less = call i1 asm "setp.lt.s32 $0, $1, $2;", "=b,r,r"(i32 %a, i32 %b)
  %halves = bitcast i32 %a to <2 x i16>
  %chosen = call i32 asm "selp.b32 $0, $1, 5, $2;", "=r,r,b"(<2 x i16> %halves, i1 %less)
  call void @record32(ptr %out, i32 3, i32 %chosen)
  %rank = call i32 asm sideeffect "mov.u32 $0, %tid.x;", "=r"()
  %mine = getelementptr i32, ptr addrspace(3) @cell, i32 %rank
  call void asm sideeffect "st.shared.u32 [$0], $1;", "l,r"(ptr addrspace(3) %mine, i32 %b)
  %back = load i32, ptr addrspace(3) %mine
  call void @record32(ptr %out, i32 4, i32 %back)
  ret void
}
