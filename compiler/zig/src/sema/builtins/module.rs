//! The builtins that concern files, the target and the linker.

use super::Use;
use super::reflection::record;
use crate::files::{self, Imported};
use crate::model::{Address, Base, Const, Data, TypeKind};
use crate::sema::value::Val;
use crate::sema::{Effect, Outcome, Sema};
use crate::syntax::{self, tree::Expr};

impl<'db> Sema<'db> {
    pub(super) fn on_module(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        Ok(Some(match name {
            "import" => self.import(&args[0])?,
            "export" => self.export(&args[0], &args[1])?.into(),
            "extern" => {
                let (ty, options) = (self.type_expr(&args[0])?, self.lang("ExternOptions")?);
                self.pointer_of(ty.innermost())?;
                let name = self.typed_constant(&args[1], options).and_then(|options| self.link_name(&options))?;
                Const { ty, data: Data::Pointer(Base::External(name, ty).start()) }.into()
            }
            "src" => self.source_location()?,
            "libraryLacks" => {
                let what = self.text(&args[0])?;
                fail!(self, UnsupportedLibrary, "ptxlens's own `std` does not cover {what}")
            }
            "libraryArch" => Const::string(self.options.arch.to_string().as_bytes()).into(),
            "libraryPtxVersion" => {
                let feature = self.options.ptx_version.map(|version| format!("ptx{}{}", version.major, version.minor));
                Const::string(feature.unwrap_or_default().as_bytes()).into()
            }
            _ => return Ok(None),
        }))
    }

    fn import(&mut self, written: &'db Expr) -> Outcome<Val> {
        let path = self.text(written)?;
        self.at(written.at, |sema| match files::import(sema.db, sema.unit, sema.frame.decl.item.file, &path) {
            Imported::File(file) => Ok(sema.file_type(file).into()),
            Imported::Module => fail!(
                sema,
                UnsupportedLibrary,
                "no module `{path}` is known; `modules` in `ptxlens.toml`, or `--module`, names its file"
            ),
            Imported::Unreadable((code, cause)) => Err(sema.stop(code, format!("cannot read `{path}`: {cause}"))),
        })
    }

    fn link_name(&mut self, options: &Const) -> Outcome<ptxlens_source::Name> {
        self.field_value(options, "name").and_then(|name| self.text_of(name.into())).map(Into::into)
    }

    fn export(&mut self, target: &'db Expr, options: &'db Expr) -> Outcome<()> {
        let target = self.constant(target, None)?;
        let options = self.lang("ExportOptions").and_then(|ty| self.typed_constant(options, ty))?;
        let pointee =
            target.ty.as_pointer().map(|pointer| pointer.pointee).filter(|ty| matches!(**ty, TypeKind::Function(_)));
        let function = match (&target.data, pointee) {
            (&Data::Pointer(address), Some(ty)) => self.read_known(address, ty)?,
            _ => None,
        };
        // Before 0.14 it took the function itself.
        let (Data::Function(decl) | Data::Pointer(Address { base: Base::Decl(decl), offset: 0 })) =
            function.unwrap_or(target).data
        else {
            unsupported!(self, "exporting what is not a declaration")
        };
        let linkage = self.field_value(&options, "linkage").and_then(|linkage| self.tag_name(&linkage))?;
        let effect =
            Effect::Exported { decl, name: self.link_name(&options)?, is_weak: linkage == "weak", at: self.b.site() };
        if !self.is_probing {
            self.record(effect);
        }
        Ok(())
    }

    fn source_location(&mut self) -> Outcome<Val> {
        let item = self.frame.decl.item;
        let parsed = syntax::parsed(self.db, item.file);
        let before = &parsed.text[..parsed.range(item, self.run()).map_or(0, |range| range.start as usize)];
        let (line, column) =
            (before.matches('\n').count() + 1, before.len() - before.rfind('\n').map_or(0, |end| end + 1) + 1);
        let text = |text: &str| Const::string(text.as_bytes());
        let location = record([
            ("module", text(&files::root(self.db, self.unit).name)),
            ("file", text(&format!("{}.zig", item.file.name))),
            ("fn_name", text(&item.name)),
            ("line", Const::number(line)),
            ("column", Const::number(column)),
        ]);
        self.lang("SourceLocation").and_then(|ty| self.coerce(location.into(), ty))
    }
}
