//! Calls with JSON for their messages, in the field names of the protos.

use std::sync::LazyLock;

use nythros_types::Refusal;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor, SerializeOptions};
use serde_json::Value;
use tonic::{
    Request, Status,
    body::Body,
    client::{Grpc, GrpcService},
    codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
};

const MAX_RESPONSE_BYTES: usize = 64 << 20;

static CONTRACT: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(nythros_proto::DESCRIPTORS).expect("the build made them"));

/// Describes `ledger.v1.LedgerService/Deposit` and the like.
pub fn method(name: &str) -> Result<MethodDescriptor, Refusal> {
    let (service, method) = name.split_once('/').unwrap_or_default();
    let service = CONTRACT.get_service_by_name(&format!("nythros.{service}"));
    let found = service.and_then(|service| service.methods().find(|candidate| candidate.name() == method));
    found.ok_or_else(|| Refusal::invalid(format!("there is no call {name}")))
}

/// Of a stream, gives the last message.
pub async fn call<S>(service: S, name: &str, request: Request<Value>) -> Result<Value, Refusal>
where
    S: GrpcService<Body, ResponseBody = Body>,
{
    let (method, (metadata, extensions, request)) = (method(name)?, request.into_parts());
    let request = DynamicMessage::deserialize(method.input(), request)
        .map_err(|error| Refusal::invalid(error.to_string()))?;
    let path = format!("/nythros.{name}").parse().map_err(|_| Refusal::internal())?;
    let mut grpc = Grpc::new(service).max_decoding_message_size(MAX_RESPONSE_BYTES);
    let calling = grpc.server_streaming(
        Request::from_parts(metadata, extensions, request),
        path,
        Dynamic(method.output()),
    );
    let (mut responses, mut last) = (calling.await?.into_inner(), DynamicMessage::new(method.output()));
    while let Some(response) = responses.message().await? {
        last = response;
    }
    let options = SerializeOptions::new()
        .use_proto_field_name(true)
        .skip_default_fields(false)
        .stringify_64_bit_integers(false);
    last.serialize_with_options(serde_json::value::Serializer, &options).map_err(|_| Refusal::internal())
}

/// Decodes messages of this type.
#[derive(Clone)]
struct Dynamic(MessageDescriptor);

impl Codec for Dynamic {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, message: DynamicMessage, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Decoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        DynamicMessage::decode(self.0.clone(), buffer)
            .map(Some)
            .map_err(|error| Status::internal(error.to_string()))
    }
}
