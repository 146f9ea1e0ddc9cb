// The device symbols and types that Rust declares, for editors and `clang -fsyntax-only`. It is generated, and is not for
// building with. Give clang the options `-cl-std=CL2.0 -include` and this file.
#pragma once
#pragma clang system_header

#if __OPENCL_C_VERSION__ < 200
#error "this header needs the option -cl-std=CL2.0"
#endif
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define __device__
#define __constant__
#define symbol_len(array) ((size_t)sizeof((array)[0]))

// A variable at file scope cannot be an image or a sampler, so these take their places.
#define sampler_t uint
#define read_only
#define write_only
#define read_write
#define __read_only
#define __write_only
#define __read_write
#define image1d_t __image1d
#define image2d_t __image2d
#define image3d_t __image3d
#define image1d_array_t __image1d_array
#define image2d_array_t __image2d_array
#define image1d_buffer_t __image1d

#define __OVERLOAD __attribute__((overloadable))
#define __ACCESS(Image, lanes, suffix, Pixel) \
  Pixel __OVERLOAD read_image##suffix(Image image, int##lanes at); \
  Pixel __OVERLOAD read_image##suffix(Image image, sampler_t sampler, int##lanes at); \
  Pixel __OVERLOAD read_image##suffix(Image image, sampler_t sampler, float##lanes at); \
  void __OVERLOAD write_image##suffix(Image image, int##lanes at, Pixel pixel);
#define __IMAGE(Image, lanes, Size) \
  typedef struct { int handle; } Image; \
  __ACCESS(Image, lanes, f, float4) __ACCESS(Image, lanes, h, half4) \
  __ACCESS(Image, lanes, i, int4) __ACCESS(Image, lanes, ui, uint4) \
  int __OVERLOAD get_image_width(Image image), __OVERLOAD get_image_height(Image image); \
  int __OVERLOAD get_image_depth(Image image), __OVERLOAD get_image_channel_order(Image image); \
  int __OVERLOAD get_image_channel_data_type(Image image); \
  size_t __OVERLOAD get_image_array_size(Image image); \
  Size __OVERLOAD get_image_dim(Image image);
__IMAGE(__image1d, , int)
__IMAGE(__image2d, 2, int2)
__IMAGE(__image3d, 4, int4)
__IMAGE(__image1d_array, 2, int)
__IMAGE(__image2d_array, 4, int2)
