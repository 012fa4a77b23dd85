; extends

; The pieces of one statement are parsed together, since an instruction often spans several strings.
(gnu_asm_expression
  assembly_code: (concatenated_string
    [(string_literal [(string_content) @injection.content (escape_sequence)]+) (identifier) (comment)]+)
  (#set! injection.language "ptx"))

(gnu_asm_expression
  assembly_code: (string_literal [(string_content) @injection.content (escape_sequence)]+)
  (#set! injection.language "ptx"))

(gnu_asm_expression
  assembly_code: (raw_string_literal (raw_string_content) @injection.content)
  (#set! injection.language "ptx"))
