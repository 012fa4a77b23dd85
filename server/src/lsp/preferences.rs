//! The settings that come from the editor.

use serde_json::Value;

use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(super) struct Preferences {
    /// Its paths are still relative.
    pub settings: Settings,
    /// clangd runs too, so what it offers is left to it.
    pub clangd: bool,
    pub vendor_tools: bool,
    pub inlay_hints: bool,
    pub code_lens: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { settings: Settings::default(), clangd: false, vendor_tools: true, inlay_hints: true, code_lens: true }
    }
}

impl Preferences {
    /// Gives what is wrong too. A fault in one setting does not turn on the tools that another turns off.
    pub fn read(options: Value) -> (Self, Option<String>) {
        let mut read = Self::default();
        let Value::Object(mut keys) = options else {
            return (read, (!options.is_null()).then(|| format!("{options} is not an object")));
        };
        keys.retain(|_, value| !value.is_null());
        let mut fault = None;
        let switches = [
            ("clangd", &mut read.clangd),
            ("vendor-tools", &mut read.vendor_tools),
            ("inlay-hints", &mut read.inlay_hints),
            ("code-lens", &mut read.code_lens),
        ];
        for (key, switch) in switches {
            match keys.remove(key) {
                Some(Value::Bool(value)) => *switch = value,
                Some(other) => (*switch, fault) = (false, Some(format!("`{key}` is true or false, not {other}"))),
                None => {}
            }
        }
        match serde_json::from_value(keys.into()) {
            Ok(settings) => read.settings = settings,
            Err(error) => fault = Some(error.to_string()),
        }
        (read, fault)
    }
}
