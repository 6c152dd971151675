use nythros_once::{OpName, OpState};
use nythros_proto::{
    access::Role,
    ledger::{ledger_service_server::LedgerService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_storage::StreamId;
use nythros_types::{Amount, Asset, ContentId, PlayerId, Refusal, Stack, page_size, refusal::AccessError};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status};

use crate::{Ledger, holdings::Adjustment, journal};

const DEFAULT_PAGE_ENTRIES: u32 = 100;

#[tonic::async_trait]
impl LedgerService for Ledger {
    type AuditStream = ReceiverStream<Result<AuditResponse, Status>>;

    async fn get_balance(&self, request: Request<GetBalanceRequest>) -> Reply<GetBalanceResponse> {
        let GetBalanceRequest { uid, currency } = request.into_inner();
        let balance = self.balance(&PlayerId::parse("uid", uid)?, ContentId::currency(currency)?).await?;
        reply(GetBalanceResponse { balance: Some(balance) })
    }

    async fn deposit(&self, request: Request<DepositRequest>) -> Reply<DepositResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let money = money(request.currency, request.amount)?;
        reply(DepositResponse {
            balance: self.adjust(name, Adjustment::Deposit, &uid, &[money], Vec::new()).await?,
        })
    }

    async fn withdraw(&self, request: Request<WithdrawRequest>) -> Reply<WithdrawResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let money = money(request.currency, request.amount)?;
        reply(WithdrawResponse {
            balance: Some(self.adjust(name, Adjustment::Withdraw, &uid, &[money], Vec::new()).await?),
        })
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
            ContentId::currency(request.currency)?,
            Amount::parse("amount", request.amount)?,
        )
        .await?;
        reply(TransferResponse {})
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
        let ListJournalRequest { after, limit } = request.into_inner();
        let after = if after.is_empty() { Ok(StreamId::default()) } else { after.parse() };
        let after = after.map_err(|_| Refusal::invalid("after must be the position of a journal entry"))?;
        let entries = self
            .journal_after(after, page_size(limit, DEFAULT_PAGE_ENTRIES, journal::MAX_PAGE_ENTRIES)?)
            .await?;
        reply(ListJournalResponse { entries: entries.into_iter().map(describe).collect() })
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

fn money(currency: String, amount: i64) -> Result<Stack, Refusal> {
    Ok(Stack(Asset::Money(ContentId::currency(currency)?), Amount::parse("amount", amount)?))
}

fn describe((position, entry): (StreamId, journal::Entry)) -> JournalEntry {
    let (caller, op_key) = entry.op_name.split_once('/').unwrap_or_default();
    let movement = |journal::Movement { place, holder, asset, change, after }| {
        let (item_id, currency) = asset.into_fields();
        Movement { place, holder, item_id, currency, change, after }
    };
    JournalEntry {
        position: position.to_string(),
        time_ms: position.ms,
        kind: entry.kind,
        caller: caller.to_owned(),
        op_key: op_key.to_owned(),
        movements: entry.movements.into_iter().map(movement).collect(),
        uid: entry.uid.into(),
    }
}
