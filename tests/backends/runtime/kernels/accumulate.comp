#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 1) in;
layout(push_constant) uniform Arguments { int64_t first, pushed[15]; };
layout(binding = 1) readonly buffer Spill { int64_t spilled[]; };
layout(binding = 2) readonly buffer From { int64_t from[]; };
layout(binding = 3) buffer To { int64_t to[]; };

void main() { to[1] += from[0] + pushed[14] * spilled[0] - spilled[1]; }
