//! Attributes. Most only help an optimiser, and are passed over.

use ptxlens_ir::{Attributes, Inline};
use ptxlens_source::{Name, Site};

use super::{Parser, is_among};
use crate::faults::{Outcome, invalid};
use crate::lex::Kind;
use crate::module::attribute_group;
use crate::tree::Passing;

/// Those of parameters, results and functions, with some that older versions of LLVM wrote.
pub const ATTRIBUTES: &str = "align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin \
    byref byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind \
    denormal_fpenv dereferenceable dereferenceable_or_null disable_sanitizer_instrumentation elementtype flatten \
    fn_ret_thunk_extern hot hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly inalloca \
    initializes inlinehint inreg jumptable memory minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocapture nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofpclass nofree noimplicitfloat \
    noinline nomerge nonlazybind nonnull nooutline noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize \
    preallocated presplitcoroutine range readnone readonly returned returns_twice safestack sanitize_address \
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile \
    speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync swifterror swiftself uwtable \
    vscale_range willreturn writable writeonly zeroext";
const WITH_TYPES: &str = "byval byref sret elementtype inalloca preallocated";

/// The attributes of a function that bear on its PTX, each with its value and its place.
pub type Group = Vec<(Name, String, Site)>;

impl Parser<'_> {
    /// `"key"` or `"key"="value"`.
    fn string_attribute(&mut self) -> Outcome<(Name, String, Site)> {
        let (start, key) = (self.next, self.advance().string());
        let value = if self.eat("=") { self.expect_kind(Kind::String, "a string")?.string() } else { String::new() };
        Ok((key.into(), value, self.since(start)))
    }

    /// `align 4`, `align(4)` or `align=4`, after the word.
    fn attribute_alignment(&mut self) -> Outcome<u32> {
        let is_enclosed = !self.eat("=") && self.eat("(");
        let align = self.alignment()?;
        if is_enclosed { self.expect(")").map(|()| align) } else { Ok(align) }
    }

    /// The attributes of a parameter, argument or result. `type_start` is where its type was written, if that is read.
    pub(super) fn passing(&mut self, type_start: Option<usize>) -> Outcome<Passing> {
        let mut passing = Passing::default();
        loop {
            if self.peek().kind == Kind::String {
                passing.is_grid_constant |= self.string_attribute()?.0 == "nvvm.grid_constant";
                continue;
            }
            let Some(word) = self.eat_any(ATTRIBUTES) else { return Ok(passing) };
            match word {
                "signext" => passing.is_signed = true,
                "noalias" => passing.is_restrict = true,
                "align" => passing.align = Some(self.attribute_alignment()?),
                "alignstack" => passing.stack_align = Some(self.attribute_alignment()?),
                _ if is_among(word, WITH_TYPES) && self.eat("(") => {
                    let ty = if word == "elementtype" { self.any_type()? } else { self.sized_type()? };
                    self.expect(")")?;
                    passing.by_value = passing.by_value.or((word == "byval").then_some(ty));
                }
                "byval" => passing.by_value = Some(self.written_pointee(type_start)?),
                _ if self.peek().is("(") => self.skip_brackets()?,
                _ => {}
            }
        }
    }

    /// What a typed pointer points to, which is the type of a `byval` that names none.
    fn written_pointee(&mut self, type_start: Option<usize>) -> Outcome<crate::types::Type> {
        let star = type_start.and_then(|start| (start..self.next).rfind(|&index| self.tokens[index].is("*")));
        let (Some(start), Some(star)) = (type_start, star) else { return Err(self.unexpected("`(` and a type")) };
        let (tokens, next) = (self.tokens, self.next);
        (self.tokens, self.next) = (&tokens[..star], start);
        let pointee = self.sized_type();
        (self.tokens, self.next) = (tokens, next);
        pointee
    }

    /// With `follows_groups`, those of `#0` and the like are included.
    pub(super) fn function_attributes(&mut self, follows_groups: bool) -> Outcome<Group> {
        let mut group = Group::new();
        loop {
            let start = self.next;
            if let Some(name) = self.eat_kind(Kind::Group) {
                if follows_groups {
                    group.extend_from_slice(attribute_group(self.db, self.file, name.text).as_deref().unwrap_or(&[]));
                }
            } else if self.peek().kind == Kind::String {
                group.push(self.string_attribute()?);
            } else if let Some(word) = self.eat_any(ATTRIBUTES) {
                if word.starts_with("align") {
                    self.attribute_alignment()?;
                } else if self.peek().is("(") {
                    self.skip_brackets()?;
                }
                let value: String = self.tokens[start + 1..self.next].iter().map(|token| token.text.as_str()).collect();
                group.push((word.into(), value, self.since(start)));
            } else {
                group.retain(|(key, ..)| {
                    key.starts_with("nvvm.") || key.starts_with("denormal") || key.ends_with("inline")
                });
                return Ok(group);
            }
        }
    }

    /// `attributes #0 = { … }`
    pub fn attribute_group(&mut self) -> Outcome<Group> {
        self.expect("attributes")?;
        self.expect_kind(Kind::Group, "a name such as `#0`")?;
        self.expect("=")?;
        self.expect("{")?;
        let group = self.function_attributes(false)?;
        if !self.eat("}") {
            return Err(self.not_among("an attribute or `}`", ATTRIBUTES));
        }
        self.expect_end().map(|()| group)
    }
}

pub(super) fn apply(group: &Group, attributes: &mut Attributes) -> Outcome<()> {
    let flushes = |mode: &str| mode.starts_with("preserve");
    let has_f32_mode = group.iter().any(|(key, ..)| *key == "denormal-fp-math-f32");
    for (key, value, at) in group {
        let numbers = || match value.split(',').map(|each| each.trim().parse()).collect::<Result<Vec<u32>, _>>() {
            Ok(numbers) if numbers.len() <= 3 => Ok([0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(1))),
            _ => invalid(*at, format!("`{key}` takes up to three numbers")),
        };
        match key.as_str() {
            "noinline" => attributes.inline = Inline::Never,
            "alwaysinline" => attributes.inline = Inline::Always,
            "denormal-fp-math" if has_f32_mode => {}
            "denormal-fp-math" | "denormal-fp-math-f32" => attributes.flushes_subnormals = flushes(value),
            "denormal_fpenv" => {
                attributes.flushes_subnormals =
                    flushes(value.split_once("%float").map_or(&value[value.len().min(1)..], |mode| mode.1));
            }
            "nvvm.kernel" => attributes.kernel = true,
            "nvvm.maxntid" => attributes.max_threads = Some(numbers()?),
            "nvvm.reqntid" => attributes.required_threads = Some(numbers()?),
            "nvvm.cluster_dim" => attributes.cluster_dims = Some(numbers()?),
            "nvvm.minctasm" => attributes.min_blocks = Some(numbers()?[0]),
            "nvvm.maxnreg" => attributes.max_registers = Some(numbers()?[0]),
            "nvvm.maxclusterrank" => attributes.max_cluster_rank = Some(numbers()?[0]),
            "nvvm.blocksareclusters" => return crate::faults::unsupported(*at, format!("`{key}`")),
            _ => {}
        }
    }
    Ok(())
}
