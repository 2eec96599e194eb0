#ifndef RELEASED_CHECK_H
#define RELEASED_CHECK_H

#include <vyre/Error.h>

#include <stdexcept>

/// Throws, with the place and the text of a condition that is false.
#define CHECK(...)                                                             \
  ((__VA_ARGS__) ? void()                                                      \
                 : throw std::runtime_error(std::string(__FILE__) + ":" +      \
                                            std::to_string(__LINE__) +         \
                                            ": " #__VA_ARGS__))

template <typename T>
bool failsWith(const vyre::Result<T> &result, vyre::ErrorCode code) {
  return !result && result.error().code == code;
}

void checkCore();
void checkDynamic();
void checkPrograms(const std::string &plugin);
void checkTyped();

#endif // RELEASED_CHECK_H
