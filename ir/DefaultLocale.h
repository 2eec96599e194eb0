#ifndef VYRE_IR_DEFAULTLOCALE_H
#define VYRE_IR_DEFAULTLOCALE_H

#include <clocale>

namespace vyre {

/// While it lives, the thread has the C locale, whatever a client has set. LLVM
/// writes a double with `snprintf` and reads one in JSON with `strtod`, which
/// would otherwise take a comma for the point in much of the world.
class DefaultLocale {
public:
  DefaultLocale() : callers(uselocale(getC())) {}
  ~DefaultLocale() { uselocale(callers); }
  DefaultLocale(const DefaultLocale &) = delete;
  DefaultLocale &operator=(const DefaultLocale &) = delete;

private:
  static locale_t getC() {
    static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t callers;
};

} // namespace vyre

#endif // VYRE_IR_DEFAULTLOCALE_H
