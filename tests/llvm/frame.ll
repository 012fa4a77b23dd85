
; The frame of every program in this folder, which tests/suites/src/llvm.rs appends to it.
; A case is `define ptx_kernel void @case_NAME(ptr %in, ptr %out)`, launched as two blocks of 64 threads.

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()

define internal i32 @thread() {
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %first = mul i32 %block, 64
  %thread = add i32 %first, %rank
  ret i32 %thread
}

; The thread's own inputs. Those from 0 to 7 are from -100 to 100 but never 0, and those from 8 to 15 are random bits.
define internal i32 @input(ptr %in, i32 %index) noinline {
  %thread = call i32 @thread()
  %address = getelementptr [16 x i32], ptr %in, i32 %thread, i32 %index
  %value = load i32, ptr %address
  ret i32 %value
}

; Records a value under a number, which the transcript shows as its line.
define internal void @record(ptr %out, i32 %number, i64 %value) noinline {
  %thread = call i32 @thread()
  %records = getelementptr [1024 x i64], ptr %out, i32 %thread
  %count = load i64, ptr %records
  %next = add i64 %count, 1
  store i64 %next, ptr %records
  %slot = getelementptr [2 x i64], ptr %records, i64 %count, i64 1
  %line = sext i32 %number to i64
  store i64 %line, ptr %slot
  %after = getelementptr i64, ptr %slot, i64 1
  store i64 %value, ptr %after
  ret void
}

define internal void @record32(ptr %out, i32 %number, i32 %value) {
  %wide = sext i32 %value to i64
  call void @record(ptr %out, i32 %number, i64 %wide)
  ret void
}
