"""The protocol's messages and enum values, under their own names. proto.pyi gives their types.

They are built from descriptors as the package loads, so they suit any version of protobuf. They
have a pool of their own, so they do not clash with stubs that a program generates itself.
"""

from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

from .generated import DESCRIPTORS

Message = message.Message
FILES = descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTORS).file

_pool = descriptor_pool.DescriptorPool()
_class_of = (getattr(message_factory, "GetMessageClass", None)
             or message_factory.MessageFactory(_pool).GetPrototype)
for _file in FILES:
    _pool.AddSerializedFile(_file.SerializeToString())
    if _file.package == "scenecast.v1":
        globals().update((value.name, value.number)
                         for enum in _file.enum_type for value in enum.value)
        globals().update((one.name, _class_of(_pool.FindMessageTypeByName(
            f"scenecast.v1.{one.name}"))) for one in _file.message_type)
