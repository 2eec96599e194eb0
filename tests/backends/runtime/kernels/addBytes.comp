#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 1) in;
layout(push_constant) uniform Arguments { int64_t first, stride, amount; };
layout(binding = 2) buffer Data { uint8_t data[]; };

void main() {
  int64_t i = first + gl_WorkGroupID.x;
  data[uint(i * stride)] += uint8_t(amount + i);
}
