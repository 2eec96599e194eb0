// What a run leaves behind, and whether two runs left the same.

#ifndef VYRE_CONFORM_OUTPUTS_OUTPUTS_H
#define VYRE_CONFORM_OUTPUTS_OUTPUTS_H

#include <vyre/Executable.h>

namespace vyre::conform {

/// A written parameter or a result.
struct Output {
  /// Among the parameters and then the results.
  size_t position;
  /// The parameter's name, or "result 0".
  std::string name;
  /// As declared; the buffer may say `i64` for `index`, or the reverse.
  DataType type;
  bool isBuffer;
  Buffer buffer;
  mutable std::string cachedHash = {};

  /// `hashBuffer`, computed once.
  const std::string &getHash() const;
  /// "f32[3, 4]", or "f32" for a scalar.
  std::string formatType() const;
};

/// The outputs of a run, or why it failed.
using Outcome = Result<std::vector<Output>>;

/// The written parameters and then the results. They share their elements with
/// the buffers that are given.
std::vector<Output> getOutputs(const Signature &signature,
                               std::span<const Buffer> arguments,
                               std::span<const Buffer> results);

/// Copies with elements of their own, and the same strides.
Result<std::vector<Buffer>> copyBuffers(std::span<const Buffer> buffers);

/// Runs once, and leaves `arguments` as they are.
Outcome runOnCopies(const Executable &executable,
                    std::span<const Buffer> arguments);

/// The row-major position of the first element whose bytes differ, in two
/// buffers of one shape and element size.
std::optional<int64_t> findFirstDifference(const Buffer &x, const Buffer &y);

/// Fails with `ResultMismatch`, and names the first difference, unless the two
/// have the same bytes or failed the same `check`. `subject` is what gave
/// `actual`, such as "backend 'cpu'". Any other error is passed on, that of the
/// reference first.
Status compareOutcomes(const Outcome &actual, const Outcome &reference,
                       const std::string &subject);

/// The SHA-256 of the elements' bytes in row-major order, in hexadecimal.
std::string hashBuffer(const Buffer &buffer);
/// The SHA-256 of a line "<type> <hashBuffer>\n" for each output.
std::string hashOutputs(std::span<const Output> outputs);
std::string hashText(std::string_view text);

} // namespace vyre::conform

#endif // VYRE_CONFORM_OUTPUTS_OUTPUTS_H
