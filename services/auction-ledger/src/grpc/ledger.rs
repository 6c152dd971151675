use nythros_once::{OpName, OpState};
use nythros_proto::{
    access::Role,
    ledger::{ledger_service_server::LedgerService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_storage::StreamId;
use nythros_types::{
    Amount, Asset, ContentId, MailId, PlayerId, Refusal, Stack, page_size, refusal::AccessError,
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status};

use crate::{
    Ledger,
    journal::{self, Reason},
    payments::{self, Adjustment},
    supply::Turnover,
};

const DEFAULT_PAGE_ENTRIES: u32 = 100;
const DEFAULT_HISTORY_ENTRIES: u32 = 50;
const MAX_HISTORY_ENTRIES: u32 = 200;
const MAX_PARTIES: usize = 100;
const MAX_EXCHANGED_STACKS: usize = 1_000;

#[tonic::async_trait]
impl LedgerService for Ledger {
    type AuditStream = ReceiverStream<Result<AuditResponse, Status>>;

    async fn get_balance(&self, request: Request<GetBalanceRequest>) -> Reply<GetBalanceResponse> {
        let GetBalanceRequest { uid, currency } = request.into_inner();
        let balance = self.balance(&PlayerId::parse("uid", uid)?, ContentId::currency(currency)?).await?;
        reply(GetBalanceResponse { balance: Some(balance) })
    }

    async fn get_holdings(&self, request: Request<GetHoldingsRequest>) -> Reply<GetHoldingsResponse> {
        reply(self.holdings(&PlayerId::parse("uid", request.into_inner().uid)?).await?)
    }

    async fn list_history(&self, request: Request<ListHistoryRequest>) -> Reply<ListHistoryResponse> {
        let ListHistoryRequest { uid, cursor, limit } = request.into_inner();
        let start =
            (!cursor.is_empty()).then(|| cursor.parse()).transpose().map_err(|_| Refusal::bad_cursor())?;
        let limit = page_size(limit, DEFAULT_HISTORY_ENTRIES, MAX_HISTORY_ENTRIES)?;
        reply(self.history(&PlayerId::parse("uid", uid)?, start, limit).await?)
    }

    async fn deposit(&self, request: Request<DepositRequest>) -> Reply<DepositResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let (money, reason) = (money(request.currency, request.amount)?, Reason::parse(request.reason)?);
        let balance = self.adjust(name, Adjustment::Deposit, &uid, &[money], reason, Vec::new()).await?;
        reply(DepositResponse { balance })
    }

    async fn withdraw(&self, request: Request<WithdrawRequest>) -> Reply<WithdrawResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let (money, reason) = (money(request.currency, request.amount)?, Reason::parse(request.reason)?);
        let balance = self.adjust(name, Adjustment::Withdraw, &uid, &[money], reason, Vec::new()).await?;
        reply(WithdrawResponse { balance: Some(balance) })
    }

    async fn transfer(&self, request: Request<TransferRequest>) -> Reply<TransferResponse> {
        let (caller, request) = split(request)?;
        let name = OpName::parse(&caller.name, &request.op_key, self.retention)?;
        let (payer, payee) =
            (PlayerId::parse("from_uid", request.from_uid)?, PlayerId::parse("to_uid", request.to_uid)?);
        self.pay(
            name,
            &payer,
            &payee,
            money(request.currency, request.amount)?,
            Reason::parse(request.reason)?,
        )
        .await?;
        reply(TransferResponse {})
    }

    async fn exchange(&self, request: Request<ExchangeRequest>) -> Reply<ExchangeResponse> {
        let (caller, ExchangeRequest { op_key, parties, reason }) = split(request)?;
        let name = OpName::parse(&caller.name, &op_key, self.retention)?;
        self.barter(name, &parse_parties(parties)?, Reason::parse(reason)?).await?;
        reply(ExchangeResponse {})
    }

    async fn set_frozen(&self, request: Request<SetFrozenRequest>) -> Reply<SetFrozenResponse> {
        let SetFrozenRequest { uid, frozen } = request.into_inner();
        self.freeze(PlayerId::parse("uid", uid)?.as_str(), frozen).await?;
        reply(SetFrozenResponse {})
    }

    async fn get_supply(&self, request: Request<GetSupplyRequest>) -> Reply<GetSupplyResponse> {
        let wanted = request.into_inner().caller;
        let line = |((caller, asset), Turnover { minted, burned }): ((String, Asset), Turnover)| {
            let (item_id, currency) = asset.into_fields();
            SupplyLine { caller, item_id, currency, minted: minted.to_string(), burned: burned.to_string() }
        };
        let lines = self.supply().await?.by_caller.into_iter().map(line);
        reply(GetSupplyResponse {
            lines: lines.filter(|line| wanted.is_empty() || line.caller == wanted).collect(),
        })
    }

    async fn get_operation(&self, request: Request<GetOperationRequest>) -> Reply<GetOperationResponse> {
        let (caller, request) = split(request)?;
        let owner = if request.caller.is_empty() { &caller.name } else { &request.caller };
        if *owner != caller.name && !caller.has(Role::Operator) {
            return Err(AccessError::RoleNotAllowed.about("only operators may name another caller").into());
        }
        let (state, reason) = match OpName::parse(owner, &request.op_key, self.retention)?
            .look_up(&self.shard, request.seal)
            .await?
        {
            OpState::NotFound => (OperationState::NotFound, String::new()),
            OpState::Applied => (OperationState::Applied, String::new()),
            OpState::Refused { reason } => (OperationState::Refused, reason),
            OpState::Void => (OperationState::Void, String::new()),
        };
        reply(GetOperationResponse { state: state.into(), reason })
    }

    async fn list_journal(&self, request: Request<ListJournalRequest>) -> Reply<ListJournalResponse> {
        let ListJournalRequest { after, limit, newest_first } = request.into_inner();
        let after = (!after.is_empty()).then(|| position("after", &after)).transpose()?;
        let limit = page_size(limit, DEFAULT_PAGE_ENTRIES, journal::MAX_PAGE_ENTRIES)?;
        let entries = self.journal_page(after, limit, newest_first).await?;
        reply(ListJournalResponse {
            entries: entries.into_iter().map(|(position, entry)| entry.describe(position)).collect(),
            trimmed_before: self
                .trimmed_before()
                .await?
                .map(|position| position.to_string())
                .unwrap_or_default(),
        })
    }

    async fn trim_journal(&self, request: Request<TrimJournalRequest>) -> Reply<TrimJournalResponse> {
        self.trim(position("before", &request.into_inner().before)?).await?;
        reply(TrimJournalResponse {})
    }

    async fn reclaim(&self, request: Request<ReclaimRequest>) -> Reply<ReclaimResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let (id, stacks) =
            (MailId::parse("mail_id", request.mail_id)?, Stack::parse_list("stacks", request.stacks)?);
        let missing = self.recover(name, (uid, id, stacks, Reason::parse(request.reason)?)).await?;
        reply(ReclaimResponse { missing: Stack::to_protos(missing) })
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        let (caller, EraseRequest { uid, cursor }) = split(request)?;
        reply(EraseResponse {
            next_cursor: self.erase_some(&caller.name, &PlayerId::parse("uid", uid)?, &cursor).await?,
        })
    }

    async fn list_outboxes(&self, _: Request<ListOutboxesRequest>) -> Reply<ListOutboxesResponse> {
        reply(ListOutboxesResponse { outboxes: nythros_once::list_outboxes(&[&self.outbox]).await? })
    }

    async fn resolve_parked(&self, request: Request<ResolveParkedRequest>) -> Reply<ResolveParkedResponse> {
        let request = request.into_inner();
        nythros_once::resolve_parked(&[&self.outbox], &request.outbox, &request.id, request.resolution())
            .await?;
        reply(ResolveParkedResponse {})
    }

    async fn audit(&self, _: Request<AuditRequest>) -> Reply<Self::AuditStream> {
        let (responses, stream) = mpsc::channel(1);
        let ledger = self.clone();
        tokio::spawn(async move {
            let progress = |places_counted| {
                drop(responses.try_send(Ok(AuditResponse { places_counted, ..AuditResponse::default() })))
            };
            tokio::select! {
                outcome = ledger.recount(progress) => drop(responses.send(outcome.map_err(Into::into)).await),
                () = responses.closed() => {}
            }
        });
        reply(ReceiverStream::new(stream))
    }
}

fn position(field: &str, text: &str) -> Result<StreamId, Refusal> {
    text.parse().map_err(|_| Refusal::invalid(format!("{field} must be the position of a journal entry")))
}

fn money(currency: String, amount: i64) -> Result<Stack, Refusal> {
    Ok(Stack(Asset::Money(ContentId::currency(currency)?), Amount::parse("amount", amount)?))
}

fn parse_parties(parties: Vec<Party>) -> Result<Vec<payments::Party>, Refusal> {
    let stacks: usize = parties.iter().map(|party| party.take.len() + party.give.len()).sum();
    if parties.len() > MAX_PARTIES || !(1..=MAX_EXCHANGED_STACKS).contains(&stacks) {
        return Err(Refusal::invalid(format!(
            "parties must be 1 to {MAX_PARTIES} players, with 1 to {MAX_EXCHANGED_STACKS} stacks in all"
        )));
    }
    let mut parsed: Vec<payments::Party> = Vec::new();
    for Party { uid, take, give } in parties {
        let uid = PlayerId::parse("uid", uid)?;
        if parsed.iter().any(|earlier| earlier.uid == uid) {
            return Err(Refusal::invalid(format!("parties names {uid} twice")));
        }
        parsed.push(payments::Party {
            uid,
            take: Stack::parse_list("take", take)?,
            give: Stack::parse_list("give", give)?,
        });
    }
    Ok(parsed)
}
