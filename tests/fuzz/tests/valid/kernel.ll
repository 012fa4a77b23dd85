target triple = "nvptx64-nvidia-cuda" ; é
%pair = type { i32, <2 x float> }
@tile = internal addrspace(3) global [32 x %pair] undef, align 8
@name = addrspace(4) constant [3 x i8] c"ok\00"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define internal float @twice(float %x) #0 {
  %y = call float asm "add.f32 $0, $1, $1;
    abs.f32 $0, $0;", "=f,f"(float %x)
  ret float %y
}

define ptx_kernel void @k(ptr %out, i32 %n) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !0
  br label %loop
loop:
  %i = phi i32 [ %t, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds %pair, ptr addrspace(3) @tile, i32 %i, i32 1
  %v = load <2 x float>, ptr addrspace(3) %at, align 8
  %x = extractelement <2 x float> %v, i32 1
  %y = call float @twice(float %x)
  store float %y, ptr %out
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

attributes #0 = { noinline }
!0 = !{i32 0, i32 1024}
