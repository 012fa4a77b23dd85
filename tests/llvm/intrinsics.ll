; Runs of bytes, masked and gathered accesses, and operations across a warp.

@question = private constant [12 x i8] c"__CUDA_ARCH\00"

declare i32 @__nvvm_reflect(ptr)

define internal void @record_all(ptr %out, i32 %number, ptr %words) {
entry:
  br label %each
each:
  %index = phi i32 [ 0, %entry ], [ %next, %each ]
  %address = getelementptr i64, ptr %words, i32 %index
  %word = load i64, ptr %address
  call void @record(ptr %out, i32 %number, i64 %word)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %each, label %done
done:
  ret void
}

define ptx_kernel void @case_bytes(ptr %in, ptr %out) {
  %buffer = alloca [64 x i8], align 8
  %thread = call i32 @thread()
  %own = getelementptr [64 x i8], ptr %in, i32 %thread
  %bits = call i32 @input(ptr %in, i32 8)
  %length = and i32 %bits, 31
  %byte = trunc i32 %bits to i8
  call void @llvm.lifetime.start.p0(ptr %buffer)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %buffer, ptr align 4 %own, i64 64, i1 false)
  %inside = getelementptr i8, ptr %buffer, i32 8
  call void @llvm.memmove.p0.p0.i32(ptr align 8 %inside, ptr align 8 %buffer, i32 %length, i1 false)
  %end = getelementptr i8, ptr %buffer, i32 33
  call void @llvm.memmove.p0.p0.i32(ptr %inside, ptr %end, i32 %length, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %buffer, ptr align 8 %inside, i64 13, i1 false)
  call void @record_all(ptr %out, i32 1, ptr %buffer)
  call void @llvm.memset.p0.i32(ptr align 8 %inside, i8 %byte, i32 %length, i1 false)
  call void @llvm.memset.p0.i64(ptr %end, i8 7, i64 5, i1 true)
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %buffer, ptr align 4 %own, i32 %length, i1 false)
  call void @record_all(ptr %out, i32 2, ptr %buffer)
  call void @llvm.lifetime.end.p0(ptr %buffer)
  ret void
}

define ptx_kernel void @case_masks(ptr %in, ptr %out) {
  %buffer = alloca [16 x i32], align 16
  store [16 x i32] zeroinitializer, ptr %buffer
  %bits = call i32 @input(ptr %in, i32 8)
  %four = trunc i32 %bits to i4
  %mask = bitcast i4 %four to <4 x i1>
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %in, <4 x i1> %mask, <4 x i32> splat (i32 -1))
  %sources = getelementptr i32, ptr %in, <4 x i64> <i64 9, i64 2, i64 30, i64 4>
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %sources, <4 x i1> %mask, <4 x i32> %loaded)
  %others = xor <4 x i1> %mask, <i1 true, i1 false, i1 true, i1 true>
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %loaded, ptr align 16 %buffer, <4 x i1> %others)
  %reversed = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %gathered)
  %targets = getelementptr [2 x i32], ptr %buffer, <4 x i32> <i32 7, i32 2, i32 5, i32 3>, i32 1
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %reversed, <4 x ptr> align 4 %targets, <4 x i1> %others)
  call void @record_all(ptr %out, i32 1, ptr %buffer)
  ret void
}

define ptx_kernel void @case_warps(ptr %in, ptr %out) {
  %number = call i32 @input(ptr %in, i32 0)
  %both = call { i32, i1 } @llvm.nvvm.shfl.sync.up.i32p(i32 -1, i32 %number, i32 3, i32 0)
  %moved = extractvalue { i32, i1 } %both, 0
  %is_valid = extractvalue { i32, i1 } %both, 1
  %1 = select i1 %is_valid, i32 %moved, i32 1000
  call void @record32(ptr %out, i32 1, i32 %1)
  %real = sitofp i32 %number to float
  %2 = call float @llvm.nvvm.shfl.sync.bfly.f32(i32 -1, float %real, i32 5, i32 31)
  %3 = call i32 @llvm.nvvm.f2i.rn(float %2)
  call void @record32(ptr %out, i32 2, i32 %3)
  %is_negative = icmp slt i32 %number, 0
  %4 = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %is_negative)
  call void @record32(ptr %out, i32 3, i32 %4)
  %5 = call i32 @llvm.nvvm.redux.sync.max(i32 %number, i32 -1)
  call void @record32(ptr %out, i32 4, i32 %5)
  %6 = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %is_negative)
  call void @record32(ptr %out, i32 5, i32 %6)
  %7 = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  call void @record32(ptr %out, i32 6, i32 %7)
  %8 = call i32 @__nvvm_reflect(ptr @question)
  call void @record32(ptr %out, i32 7, i32 %8)
  ret void
}
