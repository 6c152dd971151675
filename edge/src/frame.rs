//! A frame, whichever line it travels on.

use std::borrow::Cow;

use nythros_types::Refusal;

pub type Name = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A string on the binary line that need not be UTF-8.
    Bytes(Vec<u8>),
    Position(i16, i16),
    List(Vec<Value>),
    /// On the JSON line only.
    Object(Fields),
}

/// Named values, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub Vec<(Name, Value)>);

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub kind: Name,
    pub request_id: Option<String>,
    pub payload: Fields,
}

impl Frame {
    pub fn new(kind: &'static str) -> Self {
        Self { kind: kind.into(), request_id: None, payload: Fields::default() }
    }

    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.payload = self.payload.with(key, value);
        self
    }

    pub fn with_some(self, key: &'static str, value: Option<impl Into<Value>>) -> Self {
        Self { payload: self.payload.with_some(key, value), ..self }
    }

    pub fn with_filled(self, key: &'static str, text: String) -> Self {
        Self { payload: self.payload.with_filled(key, text), ..self }
    }

    pub fn answering(mut self, request_id: Option<String>) -> Self {
        self.request_id = request_id;
        self
    }
}

impl Fields {
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }

    /// Leaves the key out if there is no value.
    pub fn with_some(self, key: &'static str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// Leaves the key out if the text is empty.
    pub fn with_filled(self, key: &'static str, text: String) -> Self {
        self.with_some(key, Some(text).filter(|text| !text.is_empty()))
    }

    /// The last value under a key. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, value)| value)
            .filter(|value| **value != Value::Null)
    }

    pub fn optional_text(&self, key: &str) -> Result<Option<String>, Refusal> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::Text(text)) => Ok(Some(text.clone())),
            Some(_) => Err(expected(key, "a string")),
        }
    }

    /// Empty when absent, as in a protobuf message.
    pub fn text_or_empty(&self, key: &str) -> Result<String, Refusal> {
        Ok(self.optional_text(key)?.unwrap_or_default())
    }

    pub fn text(&self, key: &str) -> Result<String, Refusal> {
        self.optional_text(key)?.ok_or_else(|| expected(key, "a string"))
    }

    pub fn filled_text(&self, key: &str) -> Result<String, Refusal> {
        self.text(key).ok().filter(|text| !text.is_empty()).ok_or_else(|| expected(key, "a non-empty string"))
    }

    /// Gives a value of another type as an empty string, for a service that refuses it in its own order.
    pub fn lenient_text(&self, key: &str) -> Option<String> {
        self.optional_text(key).unwrap_or(Some(String::new()))
    }

    pub fn optional_int(&self, key: &str) -> Result<Option<i64>, Refusal> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::Int(number)) => Ok(Some(*number)),
            Some(_) => Err(expected(key, "an integer")),
        }
    }

    pub fn int(&self, key: &str) -> Result<i64, Refusal> {
        self.optional_int(key)?.ok_or_else(|| expected(key, "an integer"))
    }

    pub fn optional_count(&self, key: &str) -> Result<Option<u64>, Refusal> {
        self.optional_int(key)?.map(u64::try_from).transpose().map_err(|_| expected(key, "at least 0"))
    }

    /// 0 when absent. One too large is left for the service to refuse, with its own limit.
    pub fn count_or_zero(&self, key: &str) -> Result<u32, Refusal> {
        Ok(self.optional_count(key)?.unwrap_or(0).try_into().unwrap_or(u32::MAX))
    }

    /// Empty when absent.
    pub fn objects(&self, key: &str) -> Result<Vec<&Self>, Refusal> {
        let objects = match self.get(key) {
            None => Some(Vec::new()),
            Some(Value::List(values)) => values
                .iter()
                .map(|value| if let Value::Object(fields) = value { Some(fields) } else { None })
                .collect(),
            Some(_) => None,
        };
        objects.ok_or_else(|| expected(key, "a list of objects"))
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>, Refusal> {
        let text = |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
        let texts = if let Some(Value::List(values)) = self.get(key) {
            values.iter().map(text).collect()
        } else {
            None
        };
        texts.ok_or_else(|| expected(key, "a list of strings"))
    }

    /// A flag that is off when absent.
    pub fn switch(&self, key: &str) -> Result<bool, Refusal> {
        self.get(key).map_or(Ok(false), |_| self.flag(key))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        match self.get(key)? {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn flag(&self, key: &str) -> Result<bool, Refusal> {
        match self.get(key) {
            Some(Value::Bool(flag)) => Ok(*flag),
            _ => Err(expected(key, "true or false")),
        }
    }
}

fn expected(key: &str, what: &str) -> Refusal {
    Refusal::invalid(format!("{key} must be {what}"))
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {
        $(impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}
value_from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f64 => Float, &str => Text, String => Text, Name => Text, Fields => Object);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value {
    pub fn list<T: Into<Self>>(values: impl IntoIterator<Item = T>) -> Self {
        Self::List(values.into_iter().map(Into::into).collect())
    }
}
