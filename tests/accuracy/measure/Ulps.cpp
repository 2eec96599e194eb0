#include "tests/accuracy/measure/Ulps.h"

#include <sstream>

std::string vyre::accuracy::Worst::describe(const Ruler &ruler) const {
  std::ostringstream text;
  text << std::hexfloat << ruler.format.decode(first);
  if (ruler.function.isBinary)
    text << ", " << ruler.format.decode(second);
  return text.str();
}
