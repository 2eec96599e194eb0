#version 450
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 128) in;
layout(binding = 2) buffer Data { uint data[]; };

void main() {
  uint next = (gl_SubgroupInvocationID + 1) % gl_SubgroupSize;
  data[gl_LocalInvocationID.x] = subgroupShuffle(gl_LocalInvocationID.x, next);
}
