#ifndef VYRE_IR_JSON_H
#define VYRE_IR_JSON_H

#include "llvm/Support/JSON.h"

namespace vyre {

/// Takes any text. An error's message is a clause, such as "it is not JSON".
llvm::Expected<llvm::json::Value> parseJson(std::string_view text);

} // namespace vyre

#endif // VYRE_IR_JSON_H
