; Pointers into each address space: through memory, integers, calls, selects and constant expressions.
target triple = "nvptx64-nvidia-cuda"

%Pair = type { i8, i32 }

@tile = internal addrspace(3) global [64 x i32] undef, align 16
@dynamic = external addrspace(3) global [0 x i32], align 4
@table = addrspace(4) externally_initialized constant [4 x %Pair] [%Pair { i8 1, i32 -10 }, %Pair { i8 2, i32 20 }, %Pair zeroinitializer, %Pair { i8 -4, i32 40 }]
@plain = global [3 x i16] [i16 7, i16 -8, i16 9]
@counter = addrspace(1) global i64 u0x1122334455667788
@links = addrspace(1) global { ptr, ptr addrspace(1), i64, ptr } {
  ptr getelementptr (i8, ptr @plain, i64 2),
  ptr addrspace(1) @counter,
  i64 ptrtoint (ptr getelementptr (i16, ptr @plain, i64 2) to i64),
  ptr addrspacecast (ptr addrspace(4) getelementptr ([4 x %Pair], ptr addrspace(4) @table, i64 0, i64 1, i32 1) to ptr)
}
@numbers = addrspace(1) global <{ half, bfloat, float, double, <2 x i16>, [2 x i8] }> <{ half 0xH3C00, bfloat 2.5, float 0x3FB99999A0000000, double -1.5e+300, <2 x i16> splat (i16 258), [2 x i8] c"\\\0A" }>

declare void @llvm.nvvm.barrier0()
declare i1 @llvm.nvvm.isspacep.shared(ptr)

define internal ptr addrspace(3) @after(ptr addrspace(3) %p, i32 %by) noinline {
  %next = getelementptr i32, ptr addrspace(3) %p, i32 %by
  ret ptr addrspace(3) %next
}

define ptx_kernel void @case_shared(ptr %in, ptr %out) {
  %slot = alloca ptr addrspace(3)
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %value = call i32 @input(ptr %in, i32 0)
  %mine = call ptr addrspace(3) @after(ptr addrspace(3) @tile, i32 %rank)
  store volatile ptr addrspace(3) %mine, ptr %slot
  %again = load volatile ptr addrspace(3), ptr %slot
  store i32 %value, ptr addrspace(3) %again
  %other = getelementptr i32, ptr addrspace(3) @dynamic, i32 %rank
  store i32 %rank, ptr addrspace(3) %other
  call void @llvm.nvvm.barrier0()

  %offset = ptrtoint ptr addrspace(3) %mine to i32
  %flipped = xor i32 %offset, 4
  %neighbour = inttoptr i32 %flipped to ptr addrspace(3)
  %odd = trunc i32 %value to i1
  %either = select i1 %odd, ptr addrspace(3) %neighbour, ptr addrspace(3) %other
  %generic = addrspacecast ptr addrspace(3) %either to ptr
  %read = load i32, ptr %generic
  call void @record32(ptr %out, i32 1, i32 %read)

  %anywhere = select i1 %odd, ptr %generic, ptr %in
  %is_shared = call i1 @llvm.nvvm.isspacep.shared(ptr %anywhere)
  %is_before = icmp ult ptr addrspace(3) %mine, %neighbour
  %is_null = icmp eq ptr addrspace(3) %neighbour, null
  %1 = insertelement <4 x i1> zeroinitializer, i1 %is_shared, i32 0
  %2 = insertelement <4 x i1> %1, i1 %is_before, i32 1
  %3 = insertelement <4 x i1> %2, i1 %is_null, i32 2
  %4 = bitcast <4 x i1> %3 to i4
  %5 = zext i4 %4 to i32
  call void @record32(ptr %out, i32 2, i32 %5)
  ret void
}

define ptx_kernel void @case_initialisers(ptr addrspace(1) %in, ptr %out) {
  %links = load volatile { ptr, ptr addrspace(1), i64, ptr }, ptr addrspace(1) @links
  %first = extractvalue { ptr, ptr addrspace(1), i64, ptr } %links, 0
  %second = extractvalue { ptr, ptr addrspace(1), i64, ptr } %links, 1
  %number = extractvalue { ptr, ptr addrspace(1), i64, ptr } %links, 2
  %fourth = extractvalue { ptr, ptr addrspace(1), i64, ptr } %links, 3
  %third = inttoptr i64 %number to ptr
  %1 = load i16, ptr %first
  %2 = load i16, ptr %third
  %3 = mul i16 %1, %2
  %4 = sext i16 %3 to i32
  call void @record32(ptr %out, i32 1, i32 %4)
  %5 = load i64, ptr addrspace(1) %second
  call void @record(ptr %out, i32 2, i64 %5)
  %6 = load i32, ptr %fourth
  call void @record32(ptr %out, i32 3, i32 %6)
  %7 = load i32, ptr addrspace(4) getelementptr ([4 x %Pair], ptr addrspace(4) @table, i64 0, i64 3, i32 1)
  call void @record32(ptr %out, i32 3, i32 %7)
  %generic = addrspacecast ptr addrspace(1) %in to ptr
  %bits = call i32 @input(ptr %generic, i32 8)
  %index = and i32 %bits, 3
  %field = getelementptr inbounds nuw [4 x %Pair], ptr addrspace(4) @table, i32 0, i32 %index, i32 1
  %8 = load i32, ptr addrspace(4) %field
  call void @record32(ptr %out, i32 4, i32 %8)
  ret void
}

define ptx_kernel void @case_local(ptr %in, ptr %out) {
entry:
  %array = alloca i32, i32 8, align 4
  %start = addrspacecast ptr %array to ptr addrspace(5)
  %end = getelementptr i32, ptr addrspace(5) %start, i64 8
  br label %fill
fill:
  %at = phi ptr addrspace(5) [ %start, %entry ], [ %next, %fill ]
  %index = phi i32 [ 0, %entry ], [ %more, %fill ]
  %value = call i32 @input(ptr %in, i32 %index)
  store i32 %value, ptr addrspace(5) %at
  %next = getelementptr i8, ptr addrspace(5) %at, i8 4
  %more = add nuw nsw i32 %index, 1
  %is_done = icmp eq ptr addrspace(5) %next, %end
  br i1 %is_done, label %done, label %fill
done:
  %bits = call i32 @input(ptr %in, i32 8)
  %back = or i32 %bits, -8
  %chosen = getelementptr i32, ptr addrspace(5) %end, i32 %back
  %read = load i32, ptr addrspace(5) %chosen
  call void @record32(ptr %out, i32 1, i32 %read)
  ret void
}
