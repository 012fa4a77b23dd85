//! The settings that come from the editor.

use ptxlens_settings::Settings;
use serde_json::Value;

use crate::language::LANGUAGES;

#[derive(Clone, Debug)]
pub(super) struct Preferences {
    /// Its paths are still relative.
    pub settings: Settings,
    /// The languages' usual servers that run too.
    pub other_servers: Vec<&'static str>,
    pub vendor_tools: bool,
    pub inlay_hints: bool,
    pub code_lens: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            other_servers: Vec::new(),
            vendor_tools: true,
            inlay_hints: true,
            code_lens: true,
        }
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
        let usual = LANGUAGES.iter().filter_map(|language| language.usual_server);
        let mut servers: Vec<_> = usual.map(|name| (name, false)).collect();
        let switches = [
            ("vendor-tools", &mut read.vendor_tools),
            ("inlay-hints", &mut read.inlay_hints),
            ("code-lens", &mut read.code_lens),
        ];
        for (key, switch) in servers.iter_mut().map(|(name, runs)| (*name, runs)).chain(switches) {
            match keys.remove(key) {
                Some(Value::Bool(value)) => *switch = value,
                Some(other) => (*switch, fault) = (false, Some(format!("`{key}` is true or false, not {other}"))),
                None => {}
            }
        }
        read.other_servers = servers.into_iter().filter_map(|(name, runs)| runs.then_some(name)).collect();
        match serde_json::from_value(keys.into()) {
            Ok(settings) => read.settings = settings,
            Err(error) => fault = Some(error.to_string()),
        }
        (read, fault)
    }
}
