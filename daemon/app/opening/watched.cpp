#include "app/opening/watched.hpp"

#include "common/error.hpp"
#include "git/digest.hpp"

namespace afk {

void deduct_what_is_spent(const Caps& spent, Settings& settings) {
  const auto deduct = [](double& cap, double used, double crumb) {
    if (cap > 0 && used > 0 && (cap -= used) < crumb) throw Error(Exit::budget_spent, "its budget is spent");
  };
  deduct(settings.max_cost, spent.cost_usd, 1e-6);
  deduct(settings.max_tokens, static_cast<double>(spent.tokens), 1);
  deduct(settings.max_weekly, spent.weekly_percent, 1e-6);
}

std::string digest_of_the_work(const std::string& base, const std::vector<Task>& tasks) {
  std::string work;
  for (const auto& task : tasks) {
    if (!task.spec.done) work += task.fingerprint + task.publication.tried;
  }
  return work.empty() ? "" : sha256(base + work);
}

}  // namespace afk
