// Rules over a set of records, which name no order of iteration and no device.

#ifndef VYRE_DSL_RELATIONS_H
#define VYRE_DSL_RELATIONS_H

#include <vyre/dsl/Forms.h>

namespace vyre::dsl {

/// The record that a `self` rule is about.
class Element {
public:
  Index getIndex() const { return index; }

  /// A field of this record, to read or to assign.
  template <typename T>
  auto operator[](const Array<T, 1> &field) const {
    return field(detail::Arg<Idx>(index, site));
  }

private:
  friend class Elements;
  Element(const Index &index, Site site) : index(index), site(site) {}

  Index index;
  Site site;
};

/// One of the two records that a `pairwise` rule is about.
class Partner {
  template <typename T>
  class Share;

public:
  Index getIndex() const { return Index(index); }

  /// A field of this record. Reading gives its value from before the rule, and
  /// `+=` and `-=` take effect after it.
  template <typename T>
  auto operator[](const Array<T, 1> &field) const {
    return Share<std::remove_const_t<T>>(*this, field.getValue());
  }

private:
  friend class Elements;
  Partner(dyn::Value index, dyn::Values updated, Site site);
  void contribute(dyn::Value field, Opcode opcode, dyn::Value term,
                  Site site) const;
  dyn::Values getTerms(Site site) const;

  dyn::Value index;
  /// The fields that the rule updates, and what each gains from this pair.
  dyn::Values fields;
  std::vector<dyn::Variable> terms;
};

template <typename T>
class Partner::Share : public detail::Scalar<T> {
public:
  Share(const Partner &partner, dyn::Value field)
      : partner(partner), field(field) {}

  void operator+=(detail::Arg<T> term) && {
    partner.contribute(field, Opcode::Add, term.value, term.site);
  }
  void operator-=(detail::Arg<T> term) && {
    partner.contribute(field, Opcode::Sub, term.value, term.site);
  }
  template <typename X>
  void operator=(X &&x) const {
    assign(std::forward<X>(x));
  }

  dyn::Value evaluate(Site site) const {
    return getBuilder().apply(Opcode::Load, {field, partner.index}, {}, site);
  }
  template <typename X>
  auto assign(X &&) const {
    static_assert(detail::never<X>, "vyre: many pairs update one field, so a "
                                    "pairwise rule may only use += and -=");
  }

private:
  Partner partner;
  dyn::Value field;
};

/// Any number of records with named fields. Each field is a parameter of rank
/// 1, whose size has the name of the set.
class Elements {
public:
  explicit Elements(std::string name) : name(std::move(name)) {}

  /// Adds a field, which rules may update unless `T` is const.
  template <typename T>
  Array<T, 1> field(std::string fieldName, Layout layout = Layout::Dense,
                    Site site = Site::current()) {
    Size size(name);
    auto array = detail::addArray<T, 1>(
        std::move(fieldName), &size,
        std::is_const_v<T> ? BufferAccess::Read : BufferAccess::ReadWrite,
        layout, site);
    anyField = array.getValue();
    return array;
  }

  Index size(Site site = Site::current()) const;

  /// Applies a rule to each record on its own.
  void self(const std::function<void(Element)> &rule,
            Site site = Site::current()) const;

  /// Applies a rule once to each two records, the earlier first. It may update
  /// the `fields` of both. A record sums its updates in order of partner.
  template <typename... T>
  void pairwise(const Destinations<1, T...> &fields,
                const std::function<void(Partner, Partner)> &rule,
                Site site = Site::current()) const {
    static_assert(!detail::isAmong<bool, T...>,
                  "vyre: a pairwise rule updates numbers");
    relate(fields.arrays, rule, site);
  }

private:
  void relate(const dyn::Values &fields,
              const std::function<void(Partner, Partner)> &rule,
              Site site) const;

  std::string name;
  dyn::Value anyField;
};

} // namespace vyre::dsl

#endif // VYRE_DSL_RELATIONS_H
