#pragma once

#include <map>
#include <memory>
#include <set>

#include "app/contact.hpp"
#include "app/recorder.hpp"
#include "telegram/bot.hpp"

namespace afk {

/// One Bot for each token, since two pollers would take each other's updates.
class Bots {
 public:
  Bots(Loop& loop, Recorder& recorder, Variables memories);

  Bot& of(const Contact& contact);
  /// Polls for exactly these.
  void listen_to(const std::set<const Bot*>& wanted);

  std::function<void(Bot&, const Update&)> on_update;
  std::function<void(Bot&, const ApiReply&)> on_deafness;

 private:
  Loop& loop_;
  Recorder& recorder_;
  Variables memories_;
  std::map<std::string, std::unique_ptr<Bot>> bots_;
};

}  // namespace afk
