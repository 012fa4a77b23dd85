" For when the tree-sitter parser is not built. Of two matches that start together, the later one wins.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,$
syntax match ptxOpcode /\<\l\k*\ze\.\%([xyzw]\>\)\@!\w/
syntax match ptxOpcode /\<\%(bra\|call\|ret\|exit\|trap\|brkpt\)\>/
syntax match ptxModifier /\.\w\k*\%(::\w\+\)*/
syntax match ptxType /\.\%([bsu]\d\+\|[bt]\=f\d\+\|u\=e\dm\d\|pred\|v[248]\)\%(x[24]\)\=\>/
syntax match ptxSpace /\.\%(global\|shared\|local\|const\|param\|reg\)\>\%(::\w\+\)\=/
syntax match ptxDirective /\.\%(version\|target\|address_size\|file\|loc\|section\|pragma\|alias\|visible\|extern\|weak\)\>/
syntax match ptxDirective /\.\%(maxntid\|reqntid\|minnctapersm\|maxnreg\|noreturn\|branchtargets\|calltargets\|callprototype\)\>/
syntax match ptxDirective /\.\%(entry\|func\)\>/ nextgroup=ptxFunction skipwhite
syntax match ptxFunction /\k\+/ contained
syntax match ptxRegister /%\k\+/
syntax match ptxSpecial /%\%(n\=\%(tid\|ctaid\|warpid\|smid\|clusterid\)\|laneid\|lanemask_..\|gridid\|clock\%(64\)\=\)\>\%(\.[xyz]\)\=/
syntax match ptxNumber /\<\%(0[fFdDxX]\x\+\|0[bB][01]\+\|\d\+\%(\.\d*\)\=\%([eE][+-]\=\d\+\)\=\)U\=/
syntax match ptxLabel /\<\$L\k*\|\<\k\+\ze::\@!/
syntax match ptxGuard /@!\=/
syntax match ptxString /"[^"]*"/
syntax match ptxComment "//.*"
syntax region ptxComment start="/\*" end="\*/"

highlight default link ptxOpcode Function
highlight default link ptxModifier Special
highlight default link ptxType Type
highlight default link ptxSpace StorageClass
highlight default link ptxDirective PreProc
highlight default link ptxFunction Function
highlight default link ptxRegister Identifier
highlight default link ptxSpecial Constant
highlight default link ptxNumber Number
highlight default link ptxLabel Label
highlight default link ptxGuard Conditional
highlight default link ptxString String
highlight default link ptxComment Comment

let b:current_syntax = 'ptx'
