// What the example's CUDA units give to its C++ main.
#pragma once

#include <vector>

// devices.cu calls the CUDA runtime and has no kernel.
int gpu_count();

// Each of these has a path for the GPU and one for the CPU, so the example runs on any machine.
enum class Processor { cpu, gpu };

// saxpy.cu has a kernel. Returns a * x + y.
std::vector<float> saxpy(Processor processor, float a, const std::vector<float>& x,
                         std::vector<float> y);

// sum.cu uses Thrust.
float sum(Processor processor, const std::vector<float>& values);
