#include "access/callers.h"

#include "access/refusals.h"
#include "base/text.h"

namespace xpuview::access {
namespace {

constexpr std::string_view kWorkersNeed =
    "a worker must send its pod's service account token, as `Authorization: Bearer TOKEN`";

std::string ExtraOf(const kube::Subject& subject, std::string_view name) {
  const auto found = subject.extra.find(fmt::format("authentication.kubernetes.io/{}", name));
  return found != subject.extra.end() && found->second.size() == 1 ? found->second[0] : "";
}

std::optional<Worker> PodOf(const kube::Subject& subject) {
  std::string_view account = subject.user;
  const bool is_account = ConsumePrefix(account, "system:serviceaccount:");
  Worker worker{std::string(account.substr(0, account.find(':'))), ExtraOf(subject, "pod-name"),
                ExtraOf(subject, "pod-uid")};
  if (!is_account || worker.pod.empty() || worker.pod_uid.empty()) return std::nullopt;
  return worker;
}

Admitted<std::optional<Worker>> WorkerOf(Reviews& reviews, const Token& token) {
  const auto holder = reviews.Holder(token);
  if (!holder) return Refused(holder.error());
  const kube::Subject& subject = (*holder)->subject;
  if (std::optional<Worker> worker = PodOf(subject)) return worker;
  return Forbidden(
      fmt::format("the token of {} is not bound to a pod; {}", subject.user, kWorkersNeed));
}

class OpenCaller final : public Caller {
 public:
  OpenCaller(bool is_operator, std::shared_ptr<Reviews> reviews,
             Admitted<std::optional<Token>> brought)
      : is_operator_(is_operator),
        name_(is_operator ? "operator" : kAnonymous),
        reviews_(std::move(reviews)),
        brought_(std::move(brought)) {}

  const std::string& name() const override { return name_; }
  Admitted<void> Renew() const override { return {}; }
  Admitted<bool> SeesPods(std::string_view /*namespace_name*/) const override { return true; }
  Admitted<bool> SeesEvents(std::string_view /*namespace_name*/) const override { return true; }

  Admitted<void> Operates(std::string_view /*node*/) const override {
    if (is_operator_) return {};
    return Forbidden("this server may only be read; start it with --auth-tokens to allow changes");
  }

  Admitted<void> Deletes(std::string_view /*resource*/, std::string_view node) const override {
    return Operates(node);
  }

  Admitted<std::optional<Worker>> AsWorker() const override {
    if (reviews_ && !brought_) return Refused(brought_.error());
    if (reviews_ && *brought_) return WorkerOf(*reviews_, **brought_);
    if (is_operator_) return std::nullopt;
    return Unauthorized(reviews_
                            ? std::string(kWorkersNeed)
                            : "this server has no live cluster to check a worker's token with");
  }

 private:
  const bool is_operator_;
  const std::string name_;
  const std::shared_ptr<Reviews> reviews_;
  const Admitted<std::optional<Token>> brought_;
};

class ReviewedCaller final : public Caller {
 public:
  ReviewedCaller(std::shared_ptr<Reviews> reviews, std::shared_ptr<const Principal> principal,
                 std::optional<Token> token)
      : reviews_(std::move(reviews)), principal_(std::move(principal)), token_(std::move(token)) {}

  const std::string& name() const override { return principal_->subject.user; }

  Admitted<void> Renew() const override {
    if (const auto principal = Current(); !principal) return Refused(principal.error());
    return {};
  }

  Admitted<bool> SeesPods(std::string_view namespace_name) const override {
    Admitted<bool> everywhere = May({"list", "pods"});
    if (!everywhere || *everywhere || namespace_name.empty()) return everywhere;
    return May({"list", "pods", std::string(namespace_name)});
  }

  Admitted<bool> SeesEvents(std::string_view namespace_name) const override {
    return May({"list", "events", std::string(namespace_name)});
  }

  Admitted<void> Operates(std::string_view node) const override {
    return Require({.verb = "patch", .resource = "nodes", .name = std::string(node)});
  }

  Admitted<void> Deletes(std::string_view resource, std::string_view node) const override {
    return Require(
        {"delete", std::string(resource), "", std::string(node), std::string(kOwnGroup)});
  }

  Admitted<std::optional<Worker>> AsWorker() const override {
    if (token_) return WorkerOf(*reviews_, *token_);
    if (name() == kAnonymous) return Unauthorized(std::string(kWorkersNeed));
    return Forbidden(fmt::format("a proxy cannot speak for a pod; {}", kWorkersNeed));
  }

 private:
  // A token's groups may change while a stream is open.
  Admitted<std::shared_ptr<const Principal>> Current() const {
    if (token_) return reviews_->Holder(*token_);
    return principal_;
  }

  Admitted<bool> May(const kube::Right& right) const {
    const auto principal = Current();
    if (!principal) return Refused(principal.error());
    return reviews_->Allows(*principal, right);
  }

  Admitted<void> Require(const kube::Right& right) const {
    if (name() == kAnonymous) return Unauthorized("log in first: anonymous callers may only read");
    const Admitted<bool> allowed = May(right);
    if (!allowed) return Refused(allowed.error());
    if (*allowed) return {};
    return Forbidden(fmt::format("{} lacks the right to `{} {}{}{}` for {}", name(), right.verb,
                                 right.resource, right.group.empty() ? "" : ".", right.group,
                                 Excerpt(right.name)));
  }

  const std::shared_ptr<Reviews> reviews_;
  const std::shared_ptr<const Principal> principal_;
  const std::optional<Token> token_;
};

}  // namespace

Admitted<NodeBinding> BindingOf(Reviews& reviews, const Token& token, bool needs_right) {
  const auto holder = reviews.Holder(token);
  if (!holder) return Refused(holder.error());
  const kube::Subject& subject = (*holder)->subject;
  NodeBinding binding{ExtraOf(subject, "node-name"), PodOf(subject).value_or(Worker())};
  if (binding.node.empty() && binding.pod.pod.empty()) {
    return Forbidden(fmt::format(
        "the token of {} is bound to no pod or node, so it cannot be an agent's", subject.user));
  }
  if (!needs_right) return binding;
  const Admitted<bool> allowed = reviews.Allows(
      *holder, {.verb = "create", .resource = "reports", .group = std::string(kOwnGroup)});
  if (!allowed) return Refused(allowed.error());
  if (*allowed) return binding;
  return Forbidden(
      fmt::format("{} lacks an agent's right, to `create reports.{}`", subject.user, kOwnGroup));
}

std::shared_ptr<const Caller> NewOperator(std::shared_ptr<Reviews> reviews,
                                          Admitted<std::optional<Token>> brought) {
  return std::make_shared<OpenCaller>(/*is_operator=*/true, std::move(reviews), std::move(brought));
}

std::shared_ptr<const Caller> NewReader(std::shared_ptr<Reviews> reviews,
                                        Admitted<std::optional<Token>> brought) {
  return std::make_shared<OpenCaller>(/*is_operator=*/false, std::move(reviews),
                                      std::move(brought));
}

Admitted<std::shared_ptr<const Caller>> NewTokenHolder(std::shared_ptr<Reviews> reviews,
                                                       Token token) {
  const auto holder = reviews->Holder(token);
  if (!holder) return Refused(holder.error());
  return std::make_shared<ReviewedCaller>(std::move(reviews), *holder, std::move(token));
}

std::shared_ptr<const Caller> NewProxiedUser(std::shared_ptr<Reviews> reviews,
                                             kube::Subject subject) {
  AddUnique(subject.groups,
            subject.user == kAnonymous ? "system:unauthenticated" : "system:authenticated");
  return std::make_shared<ReviewedCaller>(
      std::move(reviews), std::make_shared<Principal>(std::move(subject)), std::nullopt);
}

std::shared_ptr<const Caller> NewStranger(std::shared_ptr<Reviews> reviews) {
  return NewProxiedUser(std::move(reviews), {.user = std::string(kAnonymous)});
}

}  // namespace xpuview::access
