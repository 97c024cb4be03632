//! Turns the view into template values directly, with no JSON text in between.

use std::borrow::Cow;
use std::rc::Rc;

use serde::Serialize;
use serde::ser::{self, Error as _, Impossible};

use super::value::Value;

type Owned = Value<'static>;
type Error = serde::de::value::Error;
type Made = Result<Owned, Error>;

pub fn to_value(value: &(impl Serialize + ?Sized)) -> Owned {
    value.serialize(Maker).unwrap_or_default()
}

struct Maker;

/// The view holds no tuples, and its enums are plain names.
fn unsupported<T>() -> Result<T, Error> {
    Err(Error::custom("a tuple, or a variant with fields"))
}

macro_rules! numbers {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method(self, number: $kind) -> Made {
            Ok((number as f64).into())
        })*
    };
}

impl ser::Serializer for Maker {
    type Ok = Owned;
    type Error = Error;
    type SerializeSeq = List;
    type SerializeTuple = Impossible<Owned, Error>;
    type SerializeTupleStruct = Impossible<Owned, Error>;
    type SerializeTupleVariant = Impossible<Owned, Error>;
    type SerializeMap = Map;
    type SerializeStruct = Map;
    type SerializeStructVariant = Impossible<Owned, Error>;

    numbers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_f32: f32);
    numbers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    fn serialize_f64(self, number: f64) -> Made {
        Ok(number.into())
    }

    fn serialize_bool(self, truth: bool) -> Made {
        Ok(truth.into())
    }

    fn serialize_char(self, c: char) -> Made {
        Ok(c.to_string().into())
    }

    fn serialize_str(self, text: &str) -> Made {
        Ok(text.to_owned().into())
    }

    fn serialize_bytes(self, _: &[u8]) -> Made {
        unsupported()
    }

    fn serialize_none(self) -> Made {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Made {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Made {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Made {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Made {
        Ok(name.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Made {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Made {
        unsupported()
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<List, Error> {
        Ok(List(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple, Error> {
        unsupported()
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self::SerializeTuple, Error> {
        unsupported()
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: usize,
    ) -> Result<Self::SerializeTuple, Error> {
        unsupported()
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Map, Error> {
        Ok(Map(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Map, Error> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: usize,
    ) -> Result<Self::SerializeTuple, Error> {
        unsupported()
    }
}

struct List(Vec<Owned>);

impl ser::SerializeSeq for List {
    type Ok = Owned;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.0.push(to_value(item));
        Ok(())
    }

    fn end(self) -> Made {
        Ok(Value::List(Rc::new(self.0)))
    }
}

struct Map(Vec<(Cow<'static, str>, Owned)>);

impl ser::SerializeMap for Map {
    type Ok = Owned;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.0.push((to_value(key).text().into_owned().into(), Value::Null));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        if let Some((_, last)) = self.0.last_mut() {
            *last = to_value(value);
        }
        Ok(())
    }

    fn end(self) -> Made {
        Ok(Value::Map(Rc::new(self.0)))
    }
}

impl ser::SerializeStruct for Map {
    type Ok = Owned;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        self.0.push((name.into(), to_value(value)));
        Ok(())
    }

    fn end(self) -> Made {
        Ok(Value::Map(Rc::new(self.0)))
    }
}
