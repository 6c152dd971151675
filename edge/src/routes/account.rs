use nythros_proto::{
    auth::{LinkPasswordRequest, account_service_client::AccountServiceClient},
    profile::{profile_service_client::ProfileServiceClient, *},
    session::{ChangePasswordRequest, LogoutRequest, session_service_client::SessionServiceClient},
};
use nythros_types::Refusal;
use tonic::Code;

use super::{Answer, actions};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
    socket::Close,
};

actions!(
    Password = "password",
    Link = "link",
    Rename = "rename",
    Names = "names",
    Find = "find",
    Logout = "logout"
);

pub async fn serve(connection: &mut Connection, action: Action, fields: &Fields) -> Answer {
    let (edge, uid, reply) =
        (&connection.edge, connection.uid.clone(), Frame::new("account:ok").with("action", action.name()));
    let (mut sessions, mut profiles) =
        (SessionServiceClient::new(edge.social.clone()), ProfileServiceClient::new(edge.social.clone()));
    Ok(Some(match action {
        Action::Password => {
            let (old_password, new_password) = (fields.text("oldPassword")?, fields.text("newPassword")?);
            let _turn = edge.admission.password_turn(connection.address)?;
            let (address, spared_socket) =
                (connection.address.to_string(), edge.config.service.name().to_owned());
            let request = ChangePasswordRequest { uid, old_password, new_password, address, spared_socket };
            let changed = sessions.change_password(request).await?.into_inner();
            connection.session = changed.session;
            edge.link.set_session(connection.socket.id, changed.session);
            reply.with("resumeToken", changed.resume_token)
        }
        // A stolen token must not be enough to gain a lasting credential.
        Action::Link if !connection.showed_credential => {
            return Err(Refusal::new(
                Code::PermissionDenied,
                "credential_needed",
                "log in with a credential first",
            ));
        }
        Action::Link => {
            let request = LinkPasswordRequest {
                uid,
                login_name: fields.text("username")?,
                password: fields.text("password")?,
            };
            let _turn = edge.admission.password_turn(connection.address)?;
            AccountServiceClient::new(edge.auth.clone()).link_password(request).await?;
            reply
        }
        Action::Rename => reply.with(
            "name",
            profiles.set_name(SetNameRequest { uid, name: fields.text("name")? }).await?.into_inner().name,
        ),
        Action::Names => {
            let uids = fields.texts("uids")?;
            let names = profiles.get_names(GetNamesRequest { uids: uids.clone() }).await?.into_inner().names;
            reply.with("uids", Value::list(uids)).with("names", Value::list(names))
        }
        Action::Find => reply.with(
            "uid",
            profiles.find_by_name(FindByNameRequest { name: fields.text("name")? }).await?.into_inner().uid,
        ),
        Action::Logout => {
            // Social would otherwise close this socket with the rest, before it has its answer.
            edge.link.unregister(connection.socket.id);
            connection.closing = Some(Close::RECONNECT);
            sessions.logout(LogoutRequest { uid }).await?;
            connection.closing = Some(Close::evicted("logged_out"));
            reply
        }
    }))
}
