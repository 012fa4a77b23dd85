; Counts bytes in shared memory, then adds each block's counts to the total. Launch with the 256 bins set to zero.
target triple = "nvptx64-nvidia-cuda"

@counts = internal addrspace(3) global [256 x i32] poison, align 4

define ptx_kernel void @histogram(ptr %input, i32 %n, ptr %bins) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %base = mul i32 %block, %threads
  %first = add i32 %base, %thread
  %stride = mul i32 %blocks, %threads
  %has.bin = icmp ult i32 %thread, 256
  br i1 %has.bin, label %clear, label %cleared

clear:
  %c = phi i32 [ %thread, %entry ], [ %c.next, %clear ]
  %stale = getelementptr inbounds i32, ptr addrspace(3) @counts, i32 %c
  store i32 0, ptr addrspace(3) %stale, align 4
  %c.next = add i32 %c, %threads
  %c.more = icmp ult i32 %c.next, 256
  br i1 %c.more, label %clear, label %cleared

cleared:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %has.byte = icmp slt i32 %first, %n
  br i1 %has.byte, label %count, label %counted

count:
  %i = phi i32 [ %first, %cleared ], [ %i.next, %count ]
  %at = getelementptr inbounds i8, ptr %input, i32 %i
  %byte = load i8, ptr %at, align 1
  %bin = zext i8 %byte to i32
  %counter = getelementptr inbounds i32, ptr addrspace(3) @counts, i32 %bin
  atomicrmw add ptr addrspace(3) %counter, i32 1 monotonic, align 4
  %i.next = add i32 %i, %stride
  %i.more = icmp slt i32 %i.next, %n
  br i1 %i.more, label %count, label %counted

counted:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br i1 %has.bin, label %merge, label %done

merge:
  %m = phi i32 [ %thread, %counted ], [ %m.next, %merge ]
  %from = getelementptr inbounds i32, ptr addrspace(3) @counts, i32 %m
  %to = getelementptr inbounds i32, ptr %bins, i32 %m
  %share = load i32, ptr addrspace(3) %from, align 4
  atomicrmw add ptr %to, i32 %share monotonic, align 4
  %m.next = add i32 %m, %threads
  %m.more = icmp ult i32 %m.next, 256
  br i1 %m.more, label %merge, label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
