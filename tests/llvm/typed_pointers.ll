; IR as LLVM wrote it before opaque pointers, with a kernel that is marked in metadata.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%Node = type { i32, %Node*, [2 x %Node]*, i32 (%Node*)* }

@tile = internal addrspace(3) global [64 x float] undef, align 4

declare void @llvm.nvvm.barrier0() nounwind
declare i32 @llvm.nvvm.ldg.global.i.i32.p0i32(i32* nocapture, i32) argmemonly nounwind readonly
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture writeonly, i8* nocapture readonly, i64, i1 immarg)

define internal fastcc i32 @weight(%Node* byval(%Node) align 8 %node) unnamed_addr #0 {
  %field = getelementptr inbounds %Node, %Node* %node, i64 0, i32 0
  %weight = load i32, i32* %field, align 4, !tbaa !1
  ret i32 %weight
}

define void @case_older(i32* noalias nocapture readonly %in, i64* %out) {
  %node = alloca %Node, align 8
  %rank = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !4
  %source = getelementptr inbounds i32, i32* %in, i32 %rank
  %from = bitcast i32* %source to i8*
  %to = bitcast %Node* %node to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %to, i8* align 4 %from, i64 4, i1 false)
  %weight = call fastcc i32 @weight(%Node* byval(%Node) align 8 %node)
  %mine = getelementptr [64 x float], [64 x float] addrspace(3)* @tile, i32 0, i32 %rank
  %as_int = bitcast float addrspace(3)* %mine to i32 addrspace(3)*
  store i32 %weight, i32 addrspace(3)* %as_int, align 4
  call void @llvm.nvvm.barrier0()
  %fifth = load i32, i32* bitcast (float* getelementptr ([64 x float], [64 x float]* addrspacecast ([64 x float] addrspace(3)* @tile to [64 x float]*), i64 0, i64 5) to i32*)
  %own = call i32 @llvm.nvvm.ldg.global.i.i32.p0i32(i32* %source, i32 4)
  %sum = add i32 %fifth, %own
  call void @record32(i64* %out, i32 1, i32 %sum)
  ret void
}

attributes #0 = { noinline nounwind readonly "frame-pointer"="all" }

!nvvm.annotations = !{!0}
!0 = !{void (i32*, i64*)* @case_older, !"kernel", i32 1, !"maxntidx", i32 64}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"Simple C++ TBAA"}
!4 = !{i32 0, i32 1024}
