use serde::ser::{Serialize, SerializeMap, Serializer};

/// The part of JSON Schema that every server's strict mode takes: all fields are required, and
/// none is null.
pub enum Schema {
    /// A string.
    Text,
    /// A whole number.
    Integer,
    /// True or false.
    Boolean,
    /// One of these strings.
    OneOf(&'static [&'static str]),
    /// An array of this type.
    List(&'static Schema),
    /// A model writes the fields in this order, which a `serde_json::Value` wouldn't keep.
    Object(&'static [(&'static str, Schema)]),
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let type_name = match self {
            Self::Text | Self::OneOf(_) => "string",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::List(_) => "array",
            Self::Object(_) => "object",
        };
        map.serialize_entry("type", type_name)?;
        match self {
            Self::Text | Self::Integer | Self::Boolean => {}
            Self::OneOf(words) => map.serialize_entry("enum", words)?,
            Self::List(item) => map.serialize_entry("items", item)?,
            Self::Object(fields) => {
                let names: Vec<_> = fields.iter().map(|(name, _)| name).collect();
                map.serialize_entry("properties", &Properties(fields))?;
                map.serialize_entry("required", &names)?;
                map.serialize_entry("additionalProperties", &false)?;
            }
        }
        map.end()
    }
}

struct Properties(&'static [(&'static str, Schema)]);

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, schema)| (name, schema)))
    }
}
