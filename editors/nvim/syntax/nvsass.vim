" NVIDIA's machine code, as nvdisasm prints it. The filetype `sass` is the style sheet language.
if exists('b:current_syntax')
  finish
endif

syntax match nvsassOpcode /\<\u[A-Z0-9_]\+\>/
syntax match nvsassModifier /\.\w\+/
syntax match nvsassRegister /\<\%(U\=R\%(\d\+\|Z\)\|U\=P[0-9TR]\|S\=B\d\+\)\>/
syntax match nvsassSpecial /\<SR_\w\+\%(\.[XYZ]\>\)\=/
syntax match nvsassNumber /\<\%(0x\x\+\|\d\+\%(\.\d\+\)\=\%(e[+-]\=\d\+\)\=\)\>/
syntax match nvsassLabel /^[0-9A-Za-z_.$]\+:\|\.L_\w\+/
syntax match nvsassGuard /@!\=/
syntax match nvsassString /"[^"]*"/
syntax match nvsassComment "//.*"
syntax region nvsassComment start="/\*" end="\*/"

highlight default link nvsassOpcode Function
highlight default link nvsassModifier Special
highlight default link nvsassRegister Identifier
highlight default link nvsassSpecial Constant
highlight default link nvsassNumber Number
highlight default link nvsassLabel Label
highlight default link nvsassGuard Conditional
highlight default link nvsassString String
highlight default link nvsassComment Comment

let b:current_syntax = 'nvsass'
