// The Python dictionary that describes the array in a .npy file.

#ifndef VYRE_IR_CORE_NPYHEADER_H
#define VYRE_IR_CORE_NPYHEADER_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

namespace vyre {

struct NpyHeader {
  DataType type = DataType::U8;
  std::vector<int64_t> shape = {};
  bool isBigEndian = false;
  bool isFortranOrder = false;

  /// Fails with an `InvalidFile` that has no location.
  static Result<NpyHeader> parse(std::string_view text);
  /// The dictionary as NumPy spells it, without padding.
  std::string str() const;
};

} // namespace vyre

#endif // VYRE_IR_CORE_NPYHEADER_H
