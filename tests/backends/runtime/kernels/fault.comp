#version 450

layout(local_size_x = 1) in;
layout(push_constant) uniform Arguments { uvec2 first; uint code; };
layout(binding = 0) buffer Fault { uint word; };

void main() {
  if (code != 0)
    word = code;
}
