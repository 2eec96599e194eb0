// A filter, a join and a group-by, on columns that lie within C++ structs:
//
//   SELECT region, count(*), sum(amount)
//   FROM sales JOIN customers ON sales.customer = customers.id
//   WHERE amount >= least GROUP BY region ORDER BY region
//
// The result has a row for each region that has such a sale.

#include "Example.h"

#include <map>

using namespace vyre::dsl;
using namespace example;

/// Where `key` is in `keys`, or -1. `order` lists their positions, ascending.
static Index search(Return<Index> leave, Array<const uint32_t, 1> keys,
                    Array<const Idx, 1> order, Expr<uint32_t> key) {
  Var<Idx> low = 0;
  Var<Idx> high = order.size();
  whileLoop([&] { return low < high; },
            [&] {
              Index middle = (low + high) / 2;
              Index row = order(middle);
              when(keys(row) == key, [&] { leave(row); });
              when(
                  keys(row) < key, [&] { low = middle + 1; },
                  [&] { high = middle; });
            });
  return -1;
}

static auto query() {
  auto buyer = input<uint32_t>("buyer", {"sales"}, Layout::Strided);
  auto amount = input<float>("amount", {"sales"}, Layout::Strided);
  auto id = input<uint32_t>("id", {"customers"}, Layout::Strided);
  auto region = input<uint8_t>("region", {"customers"}, Layout::Strided);
  Expr least = input<float>("least");
  constexpr int regions = 256;

  auto find = define(getBuilder(), "search", search);
  auto byId = alloc<Idx>(id.size());
  argsort(id, byId);

  // A term whose position is out of bounds is dropped.
  auto counts = alloc<uint32_t>(regions);
  auto totals = alloc<float>(regions);
  scatter(
      amount.size(), into(counts, totals),
      [&](Index sale) {
        Var<Idx> group = -1;
        when(amount(sale) >= least, [&] {
          Index customer = find(id, byId, buyer(sale));
          when(customer >= 0, [&] { group = cast<Idx>(region(customer)); });
        });
        return std::tuple{group, 1, amount(sale)};
      },
      BinOp::Add);

  auto isUsed = [&](Index group) { return cast<Idx>(counts(group) != 0); };
  Index rows = sum(regions, isUsed);
  auto outRegion = alloc<uint8_t>(rows);
  auto outCount = alloc<uint32_t>(rows);
  auto outTotal = alloc<float>(rows);
  scan(regions, isUsed, BinOp::Add, [&](Index group, Index rowsSoFar) {
    when(counts(group) != 0, [&] {
      outRegion(rowsSoFar - 1) = cast<uint8_t>(group);
      outCount(rowsSoFar - 1) = counts(group);
      outTotal(rowsSoFar - 1) = totals(group);
    });
  });
  return std::tuple{outRegion, outCount, outTotal};
}

struct Sale {
  uint32_t buyer;
  float amount;
};

struct Customer {
  uint32_t id;
  uint8_t region;
};

/// One member of every row, without a copy.
template <typename Row, typename T>
static vyre::Buffer getColumn(std::vector<Row> &rows, T Row::*member) {
  constexpr int64_t stride = sizeof(Row) / sizeof(T);
  return must(vyre::Buffer::wrap(vyre::dataTypeOf<T>, {std::ssize(rows)},
                                 &(rows[0].*member), {stride}));
}

int main(int argc, char **argv) {
  auto backend = openBackend(argc, argv);
  auto executable = must(backend->compile(must(build("query", query))));

  // The ids are distinct, and some buyers are not among them.
  std::vector<Customer> customers(300);
  for (uint32_t i = 0; i < customers.size(); ++i)
    customers[i] = {i * 37 % 401, static_cast<uint8_t>(scramble(i, 40) * 5)};
  std::vector<Sale> sales(2000);
  for (uint32_t i = 0; i < sales.size(); ++i)
    sales[i] = {scramble(i, 401), static_cast<float>(scramble(~i, 9999)) / 100};
  constexpr float least = 90;

  std::vector<vyre::Buffer> result = must(executable->run(
      {getColumn(sales, &Sale::buyer), getColumn(sales, &Sale::amount),
       getColumn(customers, &Customer::id),
       getColumn(customers, &Customer::region), least}));
  std::printf("rows: %d\n", static_cast<int>(result[0].getElementCount()));

  std::map<uint8_t, std::pair<uint32_t, float>> groups;
  for (Sale sale : sales)
    for (Customer customer : customers)
      if (sale.amount >= least && sale.buyer == customer.id) {
        groups[customer.region].first += 1;
        groups[customer.region].second += sale.amount;
      }
  bool right = result[0].getElementCount() == std::ssize(groups);
  for (int64_t row = 0; auto [region, group] : groups) {
    right = right && must(result[0].get<uint8_t>(row)) == region &&
            must(result[1].get<uint32_t>(row)) == group.first &&
            must(result[2].get<float>(row)) == group.second;
    ++row;
  }
  conclude(right, result);
}
